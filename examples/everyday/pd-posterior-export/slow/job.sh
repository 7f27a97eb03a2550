#!/bin/sh
set -e
rm -f draws.*
python3 posterior.py > result.txt
