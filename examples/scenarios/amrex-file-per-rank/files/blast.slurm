#!/bin/bash
#SBATCH -A proj06
#SBATCH -J blast
#SBATCH -N 4
#SBATCH -t 00:15:00

module load PrgEnv-gnu cray-mpich darshan

EXE=./Castro3d.gnu.MPI.ex
INPUTS=inputs.3d
RANKS=$(( SLURM_NNODES * 128 ))

srun -n ${RANKS} ${EXE} ${INPUTS} amr.v=1
