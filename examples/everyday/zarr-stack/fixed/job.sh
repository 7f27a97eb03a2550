#!/bin/sh
set -e
rm -rf stack.zarr
python3 acquire.py
