#!/bin/sh
set -e
mpirun.openmpi --map-by node -n 2 ./waves
