#!/bin/sh
set -e
python3 archive.py -n 4 -o scan_0042.nxs
