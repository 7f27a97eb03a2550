#!/bin/sh
set -e
srun -N 2 -n 2 ./openpmd_mesh
