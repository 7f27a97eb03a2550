#!/bin/sh
set -e
# Left over from the search for a crash.
export GFORTRAN_ERROR_BACKTRACE=y
export GFORTRAN_UNBUFFERED_ALL=y
./tracks
