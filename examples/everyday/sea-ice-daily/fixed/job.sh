#!/bin/sh
set -e
python3 extent.py
