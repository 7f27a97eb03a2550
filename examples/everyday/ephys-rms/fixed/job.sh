#!/bin/sh
set -e
python3 noise_levels.py session01.h5 --channels 22
