#!/bin/sh
set -e
rm -rf samples
mkdir samples
python3 demux.py
