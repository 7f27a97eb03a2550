#!/bin/sh
set -e
./canopy cloud.xyz > result.txt
