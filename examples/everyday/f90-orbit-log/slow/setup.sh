#!/bin/sh
set -e
gfortran -O2 -g orbit.f90 -o orbit
