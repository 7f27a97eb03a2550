#!/bin/sh
set -e
python3 regrid.py
