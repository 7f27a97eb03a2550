import netCDF4
import numpy as np

c = np.random.default_rng(2).random((512, 512), dtype="f4")
# The archive asks for deflated files.
with netCDF4.Dataset("tracer.nc", "w") as nc:
    for name, n in (("time", None), ("y", 512), ("x", 512)):
        nc.createDimension(name, n)
    var = nc.createVariable("c", "f4", ("time", "y", "x"), zlib=True, complevel=1, chunksizes=(1, 512, 512))
    for t in range(24):
        for _ in range(80):
            c = 0.2 * (c + np.roll(c, 1, 0) + np.roll(c, -1, 0) + np.roll(c, 1, 1) + np.roll(c, -1, 1))
        var[t] = c
