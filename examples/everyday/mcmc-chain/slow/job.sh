#!/bin/sh
set -e
python3 fit.py --steps 3000
