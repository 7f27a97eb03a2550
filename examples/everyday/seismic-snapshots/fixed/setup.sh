#!/bin/sh
set -e
gfortran -O2 -g -o wave wave.f90
