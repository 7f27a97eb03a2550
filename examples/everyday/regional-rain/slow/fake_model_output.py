import os

import numpy as np
import pandas as pd
import xarray as xr

rng = np.random.default_rng(6)
os.makedirs("run1", exist_ok=True)
yx = ("y", "x")
y, x = np.indices((100, 120), dtype="f4")
grid = {"lat": (yx, 40 + y / 10), "lon": (yx, x / 10)}
for name in ["lat_u", "lon_u", "lat_v", "lon_v", "cell_area", "map_factor", "sin_alpha", "cos_alpha"]:
    grid[name] = (yx, rng.random(y.shape, dtype="f4"))
static = {name: (yx, rng.random(y.shape, dtype="f4")) for name in ["orog", "landfrac"]}
for day in pd.date_range("2021-06-01", periods=22):
    pr = rng.gamma(0.5, 4, (1, *y.shape)).astype("f4")
    ds = xr.Dataset({"pr": (("time", *yx), pr), **static}, {"time": [day], **grid})
    ds.to_netcdf(f"run1/sfc_{day:%Y%m%d}.nc")
