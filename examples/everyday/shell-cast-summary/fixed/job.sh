#!/bin/sh
set -e
awk -F, '{ printf "%s %.2f\n", toupper($2), $4 + 273.15 }' casts.csv > kelvin.txt
sort kelvin.txt > by_station.txt
