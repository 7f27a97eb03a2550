#!/bin/sh
set -e
python3 welch.py
