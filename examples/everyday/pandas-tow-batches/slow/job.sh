#!/bin/sh
set -e
python3 -m survey.biomass tows.csv
