#!/bin/sh
set -e
python3 flatfield.py
