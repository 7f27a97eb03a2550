#!/bin/sh
set -e
python3 make_tower_data.py
