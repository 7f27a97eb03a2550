#!/bin/sh
set -e
./ising 9000
cksum magnetisation.dat
