#!/bin/sh
set -e
mpicc -O2 -g relax.c -o relax
