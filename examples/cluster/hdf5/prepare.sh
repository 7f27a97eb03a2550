#!/bin/sh
set -e
h5pcc.mpich -shlib -O2 -g -o heat "$CHECKOUT"/examples/tune/hdf5-hints/heat.c
rm -f heat.o
