#!/bin/sh
set -e
python3 allometry.py
cksum exponents.csv
