import numpy as np
import xarray as xr


def model_sst(day, lat, lon):
    with xr.open_dataset("ocean.nc") as ds:
        return float(ds.sst.isel(time=day).sel(lat=lat, lon=lon, method="nearest"))


n = 220
days = np.arange(n) * 30 // n
lats, lons = np.linspace(-50, 45, n), np.linspace(10, 170, n)
sst = [model_sst(*fix) for fix in zip(days, lats, lons)]
print(f"{np.mean(sst):.4f}")
