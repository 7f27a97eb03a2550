#!/bin/sh
set -e
blockMesh > log.blockMesh
decomposePar > log.decomposePar
srun -N 2 -n 2 icoFoam -parallel > log.icoFoam
reconstructPar -latestTime > log.reconstructPar
