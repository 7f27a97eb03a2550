#!/bin/sh
set -e
python3 -m reduction 350
