#!/bin/bash
#SBATCH --job-name pipe
#SBATCH --nodes 2
#SBATCH --ntasks 256
#SBATCH --time 05:00:00

module load gcc mpich darshan-runtime

case=pipe
echo $case  >  SESSION.NAME
echo "$PWD/" >> SESSION.NAME

srun ./nek5000 > logfile 2>&1
