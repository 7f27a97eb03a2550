#!/bin/sh
set -e
python3 - <<'PY'
import netCDF4, numpy as np
r = np.random.default_rng(0)
with netCDF4.Dataset("sst.nc", "w") as nc:
    for d, n in (("time", 365), ("lat", 180), ("lon", 360)): nc.createDimension(d, n)
    v = nc.createVariable("sst", "f4", ("time", "lat", "lon"), zlib=True, complevel=1, chunksizes=(1, 180, 360))
    base = 28 * np.cos(np.radians(np.arange(180) - 89.5))[:, None]
    for t in range(365): v[t] = np.round((base + np.sin(t / 58) + r.normal(0, .3, (180, 360))) * 8) / 8
PY
