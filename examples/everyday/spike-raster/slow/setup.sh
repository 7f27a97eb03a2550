#!/bin/sh
set -e
cmake -S . -B build -DCMAKE_CXX_FLAGS="-O2 -g"
cmake --build build
