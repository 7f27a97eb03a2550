#!/bin/sh
set -e
python3 flux.py
