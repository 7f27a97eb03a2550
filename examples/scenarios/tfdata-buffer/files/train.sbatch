#!/bin/bash
#SBATCH -J picker
#SBATCH -N 2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH -c 16
#SBATCH -t 00:30:00

module load tensorflow/2.13 horovod darshan-runtime
DATA=/scratch/proj11/waveforms

srun --export=ALL,LD_PRELOAD=$DARSHAN_RUNTIME_ROOT/lib/libdarshan.so python train_picker.py $DATA
