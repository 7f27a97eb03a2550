#!/bin/sh
set -e
rm -f shot.bin
./shot
