#!/bin/bash
#SBATCH --ntasks=1 --cpus-per-task=4
#SBATCH --time=10

module load fio darshan-runtime
mkdir -p /scratch/proj01/fio

env DARSHAN_ENABLE_NONMPI=1 LD_PRELOAD="$DARSHAN_RUNTIME_ROOT/lib/libdarshan.so" \
    fio --output=stream.txt stream.fio
