#!/bin/bash
#SBATCH --job-name=shield
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=32
#SBATCH --tmp=20G
#SBATCH --time=00:20:00

module load gcc openmpi darshan-runtime

TABLE=/scratch/proj12/data/xsections.bin
cd /scratch/proj12/shield

srun ./mctransport --table "$TABLE" \
                   --deck shield.deck \
                   --tally dose.out
