import numpy as np
import xarray as xr


def model_sst(day, lat, lon):
    day, lat, lon = (xr.DataArray(a, dims="obs") for a in (day, lat, lon))
    with xr.open_dataset("ocean.nc") as ds:
        return ds.sst.load().isel(time=day).sel(lat=lat, lon=lon, method="nearest").values


n = 220
days = np.arange(n) * 30 // n
lats, lons = np.linspace(-50, 45, n), np.linspace(10, 170, n)
sst = model_sst(days, lats, lons)
print(f"{np.mean(sst):.4f}")
