#!/bin/sh
set -e
python3 simulate.py
