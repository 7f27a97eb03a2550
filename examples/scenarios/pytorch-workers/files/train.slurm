#!/bin/bash
#SBATCH --job-name=leaves
#SBATCH --gpus=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=00:30:00

module load pytorch/2.3 darshan-runtime

export DARSHAN_ENABLE_NONMPI=1
export DARSHAN_CONFIG_PATH=$PWD/darshan.conf

LD_PRELOAD=$DARSHAN_RUNTIME_ROOT/lib/libdarshan.so \
    python train.py --data /gpfs/proj10/leaves/train --epochs 2
