#!/bin/bash
#SBATCH --job-name=channel
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=32
#SBATCH --time=01:00:00
#SBATCH --exclusive

module load gcc mpich fftw darshan-runtime

RUN=/scratch/proj01/run7
OUT=$RUN/snapshots
mkdir -p "$OUT"
cd "$RUN"

echo "started $(date)"
srun ./channel_dns \
    --config channel.ini \
    --output "$OUT"
echo "finished $(date)"
