#!/bin/sh
set -e
mpicc.openmpi -O2 -g -o waves waves.c -lpnetcdf -lm
