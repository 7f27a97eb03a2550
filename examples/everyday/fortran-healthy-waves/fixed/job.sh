#!/bin/sh
set -e
rm -f frames.bin
./waves
