#!/bin/sh
set -e
rm -f runs.db
python3 epidemic.py > result.txt
