#!/bin/sh
set -e
python3 site_report.py
