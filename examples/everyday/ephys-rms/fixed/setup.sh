#!/bin/sh
set -e
python3 simulate_session.py
