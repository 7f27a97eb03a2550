#!/bin/bash
#SBATCH --job-name=gs1024
#SBATCH --nodes=2 --ntasks-per-node=128
#SBATCH --time=30

module load adios2/2.10.1 darshan-runtime
cd /scratch/proj01/gs1024
rm -rf gs.bp
lfs setstripe -c 8 .
srun adios2_simulations_gray-scott settings.json
