#!/bin/sh
set -e
python3 gdd.py
