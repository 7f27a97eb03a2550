import numpy as np
import pandas as pd
import xarray as xr

rng = np.random.default_rng(8)
time = pd.date_range("2019-01-01", periods=730)
lat, lon = np.linspace(35, 65, 160), np.linspace(-10, 30, 200)
season = 283 - 10 * np.cos(2 * np.pi * np.arange(730) / 365)
t = season.astype("f4")[:, None, None] + rng.integers(-8, 9, (730, 160, 200), dtype="i1") / np.float32(4)
ds = xr.Dataset({"t2m": (("time", "lat", "lon"), t)}, {"time": time, "lat": lat, "lon": lon})
ds.to_netcdf("t2m_daily.nc", encoding={"t2m": {"zlib": True, "complevel": 1, "chunksizes": (1, 160, 200)}})
