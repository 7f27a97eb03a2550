#!/bin/sh
set -e
rm -f tracer.nc
python3 tracer.py
