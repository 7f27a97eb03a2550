#!/bin/bash
#SBATCH --job-name=basin
#SBATCH --qos=standard
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=128
#SBATCH --time=1:00:00

module load PrgEnv-cray cray-mpich darshan

export OMP_NUM_THREADS=1
export FI_CXI_RX_MATCH_MODE=hybrid
export MPICH_MPIIO_HINTS="*.mesh:romio_cb_read=enable,*.wfd:striping_factor=16:romio_cb_write=disable:romio_ds_write=disable"

cd /scratch/proj07/basin
srun --hint=nomultithread --distribution=block:block \
    ./seiswave basin.in
