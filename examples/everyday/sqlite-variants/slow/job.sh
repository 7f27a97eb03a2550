#!/bin/sh
set -e
python3 burden.py > result.txt
