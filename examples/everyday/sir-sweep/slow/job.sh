#!/bin/sh
set -e
python3 sweep.py
cksum sweep_results.csv
