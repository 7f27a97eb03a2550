#!/bin/sh
set -e
gfortran -O2 -g -o plume output.f90 plume.f90
