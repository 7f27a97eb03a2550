#!/bin/sh
set -e
rm -f orbit.bin
./orbit
