#!/bin/sh
set -e
python3 ohc.py
