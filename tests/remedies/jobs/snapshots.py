"""Writes a field to a shared HDF5 file, a collective call for each step."""

import h5py
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
steps, cells = 20, 1 << 16
with h5py.File("field.h5", "w", driver="mpio", comm=world) as file:
    field = file.create_dataset("field", (steps, world.size * cells), "f8")
    for step in range(steps):
        with field.collective:
            field[step, world.rank * cells : (world.rank + 1) * cells] = np.arange(cells) + step + world.rank / 2
