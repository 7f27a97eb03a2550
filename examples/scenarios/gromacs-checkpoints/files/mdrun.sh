#!/bin/bash
#SBATCH --job-name=capsid
#SBATCH --partition=preempt
#SBATCH --requeue
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --cpus-per-task=4
#SBATCH --time=01:05:00

module load gromacs/2023.3 darshan-runtime
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK

cd /scratch/proj04/capsid
[ -f md.tpr ] || gmx grompp -f md.mdp -c npt.gro -p topol.top -o md.tpr

# The job may be preempted, so keep a recent checkpoint.
srun gmx_mpi mdrun -deffnm md \
    -cpi md.cpt \
    -cpt 0.25 \
    -maxh 1
