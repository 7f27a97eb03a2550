#!/bin/sh
set -e
python3 ensemble.py
