#!/bin/sh
set -e
g++ -std=c++17 -O2 -g centroid.cpp -o centroid
awk 'BEGIN { srand(1); for (i = 0; i < 1000000; i++) printf "%.3f,%.3f,%.3f,%.1f\n", 900*rand(), 900*rand(), 40*rand(), 255*rand() }' > scan.csv
