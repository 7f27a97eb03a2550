#!/bin/sh
set -e
python3 export_counts.py counts.h5
