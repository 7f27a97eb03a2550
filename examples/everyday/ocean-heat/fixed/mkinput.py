import numpy as np
from netCDF4 import Dataset

rng = np.random.default_rng(3)
with Dataset("thetao.nc", "w") as nc:
    for name, n in [("time", None), ("lev", 30), ("lat", 90), ("lon", 180)]:
        nc.createDimension(name, n)
    z = np.cumsum(np.linspace(5, 200, 30))
    nc.createVariable("lev", "f4", ("lev",))[:] = z
    nc.createVariable("lat", "f4", ("lat",))[:] = np.arange(-89, 90, 2)
    v = nc.createVariable("thetao", "f4", ("time", "lev", "lat", "lon"), zlib=True, chunksizes=(1, 30, 90, 180))
    for t in range(8):
        v[t] = 2 + 18 * np.exp(-z / 600)[:, None, None] + rng.normal(0, 0.3, (30, 90, 180))
