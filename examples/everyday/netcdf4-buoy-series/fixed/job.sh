#!/bin/sh
set -e
python3 buoys.py
