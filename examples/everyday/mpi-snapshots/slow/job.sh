#!/bin/sh
set -e
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1  # for containers
rm -f snap_*
mpirun --oversubscribe -n 2 ./decay
