#!/bin/sh
set -e
export OMP_NUM_THREADS=1
srun --mpi=pmix -N 2 -n 2 pw.x -nk 2 -in silicon.in > silicon.out
