#!/bin/bash
#SBATCH --job-name=plume
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --time=00:40:00

module load mpich/4.1.2 hdf5/1.14.3 darshan-runtime
# module load unifyfs

export HDF5_DO_MPI_FILE_SYNC=TRUE   # from the burst-buffer trial
export OMP_NUM_THREADS=1

out=/scratch/proj02/plume/out
mkdir -p $out && lfs setstripe -c 4 $out

srun ./plume -i plume.toml -o $out
