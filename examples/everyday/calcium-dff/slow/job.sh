#!/bin/sh
set -e
python3 dff.py session01.h5 --baseline 4
