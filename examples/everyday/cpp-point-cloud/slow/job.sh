#!/bin/sh
set -e
./centroid scan.csv
