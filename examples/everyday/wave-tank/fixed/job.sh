#!/bin/sh
set -e
python3 tank.py
