#!/bin/sh
set -e
rm -f sweep.json curves.npz
python3 sweep.py
