#!/bin/sh
set -e
while read -r line; do
  station=$(echo "$line" | cut -d, -f2 | tr a-z A-Z)
  kelvin=$(echo "$line" | awk -F, '{ printf "%.2f", $4 + 273.15 }')
  echo "$station $kelvin"
done < casts.csv > kelvin.txt
sort kelvin.txt > by_station.txt
