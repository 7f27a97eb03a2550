#!/bin/sh
set -e
python3 make_days.py
