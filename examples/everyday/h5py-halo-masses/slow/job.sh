#!/bin/sh
set -e
python3 halos.py
