import numpy as np
import xarray as xr

ENCODING = {
    "pr": {
        "zlib": True,
        "complevel": 1,
        "chunksizes": (24, 1, 1),
    }
}


def hourly_field():
    rain = np.random.default_rng(2020).gamma(0.3, 2.0, (24, 60, 60)).round(1)
    return xr.Dataset({"pr": (("time", "y", "x"), rain.astype("f4"), {"units": "mm/h"})})


hourly_field().to_netcdf("pr_hourly.nc", encoding=ENCODING)

with xr.open_dataset("pr_hourly.nc") as ds:
    for hour in range(ds.sizes["time"]):
        field = ds.pr.isel(time=hour).values
        print(f"{hour:02d}h wet fraction {(field > 0.1).mean():.4f}")
