#!/bin/sh
set -e
rm -f sweep.csv
python3 sweep.py
cksum sweep.csv
