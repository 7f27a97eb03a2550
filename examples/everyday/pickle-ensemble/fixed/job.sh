#!/bin/sh
set -e
rm -rf state
mkdir state
python3 enkf.py > result.txt
