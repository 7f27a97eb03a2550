#!/bin/bash
#SBATCH --job-name=ior-baseline
#SBATCH --nodes=1
#SBATCH --ntasks=8
#SBATCH -t 5

module load mpich darshan-runtime

# Write, then read back, a file per rank.
mpiexec -n 8 /scratch/bin/ior -a POSIX -F -w -r -t 4k -b 8m -o /scratch/run/testfile
