import numpy as np
import zarr

DEPTH, SIDE = 96, 256
rng = np.random.default_rng(9)


def plane(z):
    return rng.integers(100, 140 + z, (SIDE, SIDE), dtype="u2")


volume = zarr.create_array("volume.zarr", shape=(DEPTH, SIDE, SIDE), chunks=(48, 128, 128), dtype="u2")
for z in range(DEPTH):
    volume[z] = plane(z)
