#!/bin/sh
set -e
python3 massfn.py halos.dat > result.txt
