#!/bin/sh
set -e
python3 -m study.slopes
