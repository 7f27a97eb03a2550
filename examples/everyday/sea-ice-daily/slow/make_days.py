import os
import numpy as np
import xarray as xr

os.makedirs("daily", exist_ok=True)
rng = np.random.default_rng(6)
dims = ("y", "x")
lon, lat = np.meshgrid(np.arange(720) * 0.5, 60 + np.arange(720) / 24)
grid = {"TLAT": (dims, lat), "TLON": (dims, lon), "ULAT": (dims, lat + 1 / 48), "ULON": (dims, lon + 0.25),
        "tarea": (dims, 2.6e8 * np.cos(np.radians(lat)))}
for day in range(8):
    ds = xr.Dataset({"aice": (("time",) + dims, rng.integers(0, 101, (1, 720, 720), dtype="u1"))},
                    coords={"time": [day], **grid})
    ds.to_netcdf(f"daily/iceh.{day:03d}.nc", encoding={k: {"zlib": True, "complevel": 1} for k in grid})
