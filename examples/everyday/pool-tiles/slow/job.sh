#!/bin/sh
set -e
rm -rf parts spectra.h5
python3 spectra.py
