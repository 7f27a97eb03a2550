#!/bin/sh
set -e
./kepler
cksum ephem.bin
