#!/bin/sh
set -e
python3 stack.py night*.dat
