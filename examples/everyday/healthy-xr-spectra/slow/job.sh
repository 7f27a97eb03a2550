#!/bin/sh
set -e
rm -f power.nc
python3 power.py
