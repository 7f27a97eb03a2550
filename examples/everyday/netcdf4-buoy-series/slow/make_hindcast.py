import netCDF4
import numpy as np

rng = np.random.default_rng(4)
with netCDF4.Dataset("hindcast.nc", "w") as nc:
    for name, n in (("time", 100), ("lat", 360), ("lon", 720)):
        nc.createDimension(name, n)
    hs = nc.createVariable("hs", "f4", ("time", "lat", "lon"), zlib=True, complevel=1, chunksizes=(1, 360, 720))
    for t in range(100):
        hs[t] = rng.integers(0, 64, (360, 720)) / 8
