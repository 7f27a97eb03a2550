#!/bin/sh
set -e
python3 rain.py
