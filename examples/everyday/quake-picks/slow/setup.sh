#!/bin/sh
set -e
python3 synth.py
