#!/bin/sh
set -e
gcc -O2 -g dump.c -o dump $(pkg-config --cflags --libs hdf5-serial)
