#!/bin/sh
set -e
gfortran -O2 -g waves.f90 -o waves
