#!/bin/sh
set -e
mpicc -O2 -g decay.c -o decay -lm
