#!/bin/sh
set -e
python3 make_plots.py
