#!/bin/sh
set -e
python3 prepare.py
