import numpy as np
from netCDF4 import Dataset

rs = np.random.RandomState(3)
with Dataset("hydro.nc", "w") as nc:
    for name, n in (("depth", 40), ("lat", 90), ("lon", 360)):
        nc.createDimension(name, n)
    v = nc.createVariable("thetao", "f4", ("depth", "lat", "lon"), zlib=True, chunksizes=(10, 90, 180))
    v[:] = 20 * np.exp(-np.arange(40) / 12)[:, None, None] + rs.randn(40, 90, 360)
