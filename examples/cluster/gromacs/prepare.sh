#!/bin/sh
set -e
cp "$CHECKOUT"/examples/tune/gromacs-healthy/water.mdp .
sed 's/2.4/3.2/g' "$CHECKOUT"/examples/tune/gromacs-healthy/prepare.sh | sh
