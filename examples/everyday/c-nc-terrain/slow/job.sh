#!/bin/sh
set -e
rm -f terrain.nc
./terrain
