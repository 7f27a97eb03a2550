#!/bin/sh
set -e
h5pcc.mpich -shlib -O2 -g -o heat heat.c
rm -f heat.o
