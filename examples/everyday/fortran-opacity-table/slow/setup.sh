#!/bin/sh
set -e
gfortran -O2 -g depth.f90 -o depth
awk 'BEGIN { for (i = 1; i <= 2000; i++) printf "%12.3f %14.6e\n", 5*i, 0.4 + 1e3/(i*i) }' > opacity.dat
