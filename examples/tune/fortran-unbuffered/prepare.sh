#!/bin/sh
set -e
gfortran -O2 -g -o tracks tracks.f90
