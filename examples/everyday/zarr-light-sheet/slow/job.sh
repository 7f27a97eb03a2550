#!/bin/sh
set -e
rm -rf volume.zarr
python3 acquire.py
