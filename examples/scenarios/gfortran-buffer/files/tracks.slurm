#!/bin/bash
#SBATCH --job-name=drift
#SBATCH --ntasks=64
#SBATCH --time=00:30:00

module load gcc/12.2.0 openmpi/4.1.5 darshan-runtime

cd /scratch/proj08/drift
mkdir -p tracks

mpirun ./drift.x drift.nml
