#!/bin/sh
set -e
python3 mock_catalogue.py
