#!/bin/sh
set -e
gfortran -O2 -g kepler.f90 -o kepler
