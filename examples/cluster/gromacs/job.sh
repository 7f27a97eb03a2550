#!/bin/sh
set -e
export GMX_MAXBACKUP=-1
srun --mpi=pmix -N 2 -n 2 gmx_mpi -quiet mdrun -s water.tpr -deffnm md -ntomp 1 -reprod
