#!/bin/sh
set -e
srun --mpi=pmix -N 2 -n 2 lmp -in in.argon -screen none
