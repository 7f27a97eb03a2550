#!/bin/sh
set -e
export GMX_MAXBACKUP=-1
# With -reprod, every run writes the same trajectory.
gmx -quiet mdrun -s water.tpr -deffnm md -nt 1 -reprod
