#!/bin/sh
set -e
grep -v '^dump_modify' "$CHECKOUT"/examples/tune/lammps-dump/in.argon > in.argon
