#!/bin/sh
set -e
python3 mkinput.py
