#!/bin/sh
set -e
rm -f trials.db trials.db-journal
python3 sweep.py
