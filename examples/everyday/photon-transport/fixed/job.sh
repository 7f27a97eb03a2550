#!/bin/sh
set -e
./photons 1500000 exits.bin
cksum exits.bin
