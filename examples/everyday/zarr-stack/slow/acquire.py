import numpy as np
import zarr


def planes(n, size):
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:size, :size]
    cell = 900 * np.exp(-((x - 250) ** 2 + (y - 270) ** 2) / 9000)
    for z in range(n):
        yield (cell * np.sin(np.pi * z / n)).astype("u2") + rng.integers(96, 112, (size, size), dtype="u2")


stack = zarr.create_array("stack.zarr", shape=(40, 512, 512), chunks=(40, 256, 256), dtype="u2")
for z, plane in enumerate(planes(40, 512)):
    stack[z] = plane
