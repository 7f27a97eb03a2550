#!/bin/sh
set -e
python3 stitch.py
