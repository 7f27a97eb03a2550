#!/bin/sh
set -e
python3 -m rivers.report > result.txt
