#!/bin/sh
set -e
python3 fake_model_output.py
