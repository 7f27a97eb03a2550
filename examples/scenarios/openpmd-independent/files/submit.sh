#!/usr/bin/env bash
#SBATCH -J pmd-write
#SBATCH -A proj01
#SBATCH -N 2
#SBATCH -n 256
#SBATCH -t 20

set -euo pipefail
module load openmpi hdf5/1.14.3 openpmd-api/0.15.2 darshan-runtime

BENCH=/scratch/proj01/sw/openpmd/bin/8a_benchmark_write_parallel
export OMP_NUM_THREADS=1
export OPENPMD_HDF5_ALIGNMENT=1048576
export OPENPMD_HDF5_THRESHOLD=65536

# The benchmark writes to ../samples.
mkdir -p ../samples
lfs setstripe -c 8 -S 1M ../samples

srun "$BENCH" w.input
