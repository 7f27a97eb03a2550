#!/bin/bash
#SBATCH -J cu-shock
#SBATCH -N 4
#SBATCH --ntasks-per-node=64
#SBATCH -t 0:45:00

module load lammps/2Aug2023 darshan-runtime
export OMP_NUM_THREADS=1

cd /scratch/proj03/shock
srun lmp -in in.shock -var cells 160
