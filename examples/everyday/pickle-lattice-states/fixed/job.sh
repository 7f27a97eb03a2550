#!/bin/sh
set -e
python3 potts.py
