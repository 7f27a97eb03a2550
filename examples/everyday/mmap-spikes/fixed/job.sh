#!/bin/sh
set -e
rm -f probe.npy
python3 synth.py
