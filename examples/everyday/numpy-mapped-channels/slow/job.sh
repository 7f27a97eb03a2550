#!/bin/sh
set -e
python3 snippets.py
