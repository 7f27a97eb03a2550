#!/bin/sh
set -e
python3 langevin.py
