#!/bin/sh
set -e
python3 sections.py
