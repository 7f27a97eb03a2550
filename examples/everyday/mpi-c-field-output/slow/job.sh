#!/bin/sh
set -e
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
rm -f field_*.bin
mpirun --oversubscribe -np 2 ./relax
