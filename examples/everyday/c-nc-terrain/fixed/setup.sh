#!/bin/sh
set -e
gcc -O2 -g terrain.c -o terrain $(nc-config --cflags) $(nc-config --libs) -lm
