#!/bin/sh
set -e
rm -f variants.sqlite
python3 load_calls.py -n 1500
