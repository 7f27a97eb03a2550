#!/bin/sh
set -e
awk 'BEGIN { srand(4); for (i = 0; i < 700; i++) printf "cast%04d,st%02d,%d,%.2f\n", i, i % 31, 4000*rand(), 25*rand() }' > casts.csv
