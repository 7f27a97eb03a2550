#!/bin/sh
set -e
# Containers often run as root, and may show fewer than two cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# A workaround from another machine.
export OMPI_MCA_fcoll=individual
mpirun.openmpi --oversubscribe -n 2 ./waves
