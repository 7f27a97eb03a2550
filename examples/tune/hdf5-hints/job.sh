#!/bin/sh
set -e
# The hints came with the script from another machine.
export ROMIO_HINTS=romio_hints
mpiexec.mpich -n 2 ./heat
