#!/bin/sh
set -e
gcc -O2 -g -o fakedaq fakedaq.c
gcc -O2 -g -o spectrum spectrum.c
./fakedaq > run042.lst
