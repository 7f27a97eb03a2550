#!/bin/sh
set -e
rm -f screen.db
python3 screen.py
