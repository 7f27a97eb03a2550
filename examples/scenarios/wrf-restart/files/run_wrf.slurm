#!/bin/bash
#SBATCH --job-name=plains4km
#SBATCH --account=proj01
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=128
#SBATCH --time=00:30:00
#SBATCH --output=wrf-%j.out

module purge
module load gcc/12.2 openmpi/4.1.6 netcdf-fortran/4.6.1 parallel-netcdf/1.12.3
module load darshan-runtime

export OMP_NUM_THREADS=1
ulimit -s unlimited

cd /scratch/proj01/plains4km
rm -f rsl.out.* rsl.error.*

# real.exe has already made wrfinput_d01 and wrfbdy_d01.
srun --cpu-bind=cores \
     ./wrf.exe

grep -q "SUCCESS COMPLETE WRF" rsl.error.0000
