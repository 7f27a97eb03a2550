#!/bin/sh
set -e
python3 make_hydrography.py
