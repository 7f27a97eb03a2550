#!/bin/bash -l
#SBATCH -J kinase -N 2 -n 128 -c 2
#SBATCH -t 14:00:00

ml GROMACS/2023.3 Darshan
export OMP_NUM_THREADS=2

gmx grompp -f prod.mdp -c npt.gro -t npt.cpt -p topol.top -o prod.tpr
srun gmx_mpi mdrun -deffnm prod -pin on
