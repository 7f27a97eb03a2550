#!/bin/sh
set -e
python3 colocate.py
