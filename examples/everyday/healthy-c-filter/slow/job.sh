#!/bin/sh
set -e
rm -f smooth.f32
./lowpass
