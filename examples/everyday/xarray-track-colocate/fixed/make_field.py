import numpy as np
import xarray as xr

rng = np.random.default_rng(6)
coords = {"time": np.arange("2020-01-01", "2020-01-31", dtype="M8[D]").astype("M8[ns]"),
          "lat": np.arange(-60.0, 60), "lon": np.arange(0.0, 180)}
xr.Dataset({v: (tuple(coords), rng.random((30, 120, 180), dtype="f4")) for v in ("sst", "sss", "mld", "chl")},
           coords).to_netcdf("ocean.nc")
