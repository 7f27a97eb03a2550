#!/bin/sh
set -e
# At its full size, one run takes two minutes here.
sed 's/STATIONS = 2048/STATIONS = 256/; s/RECORDS = 160/RECORDS = 4/' "$CHECKOUT"/examples/tune/pnetcdf-component/waves.c > waves.c
mpicc.openmpi -O2 -g -o waves waves.c -lpnetcdf -lm
