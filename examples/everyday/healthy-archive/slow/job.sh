#!/bin/sh
set -e
rm -f archive.h5
python3 archive.py
