#!/bin/sh
set -e
export GMX_MAXBACKUP=-1
# gmx solvate adds the count of molecules to the topology, so each preparation starts a new one.
cat > water.top <<END
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
END
gmx -quiet solvate -cs spc216.gro -box 2.4 2.4 2.4 -o box.gro -p water.top
gmx -quiet grompp -f water.mdp -c box.gro -p water.top -o water.tpr -maxwarn 2
rm mdout.mdp
