#!/bin/sh
set -e
gcc -O2 -g chain.c -o chain -lm
