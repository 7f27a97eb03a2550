#!/bin/bash
#SBATCH --job-name=mixer
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --time=00:20:00

module load openfoam/11 darshan-runtime
source "$FOAM_BASH"

cd /gpfs/proj05/mixer || exit 1

blockMesh > log.blockMesh 2>&1
decomposePar -force > log.decomposePar 2>&1
mpirun -np "$SLURM_NTASKS" foamRun -parallel \
    > log.foamRun 2>&1
