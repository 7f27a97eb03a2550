#!/bin/sh
set -e
rm -f fits.db
python3 bootstrap.py
