"""Writes a field through ADIOS2, as the file named on the command line configures it."""

import sys

import adios2
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
cells = 1 << 16
adios = adios2.Adios(sys.argv[1], world)
with adios2.Stream(adios.declare_io("Output"), "heat.bp", "w", world) as stream:
    for _ in stream.steps(4):
        values = np.arange(cells) + stream.current_step() + world.rank / 8
        stream.write("T", values, [world.size * cells], [world.rank * cells], [cells])
