#!/bin/sh
set -e
gcc -O2 -g shot.c -o shot -lm
