#!/bin/sh
set -e
python3 pick.py waveforms.hdf5
