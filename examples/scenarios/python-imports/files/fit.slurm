#!/bin/bash
#SBATCH --job-name=lightcurves
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=128
#SBATCH --time=00:15:00

module load miniforge mpich darshan-runtime
conda activate /scratch/proj09/envs/fit

export OMP_NUM_THREADS=1
srun --export=ALL,LD_PRELOAD="$DARSHAN_RUNTIME_ROOT/lib/libdarshan.so" \
    python fit_curves.py curves.npy periods.csv
