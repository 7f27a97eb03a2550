#!/bin/sh
set -e
rm -f particles.h5
./dump
