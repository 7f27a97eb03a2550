#!/bin/sh
set -e
python3 cuts.py > result.txt
