#!/bin/sh
set -e
python3 fake_session.py
