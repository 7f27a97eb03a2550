import numpy as np
import xarray as xr

window = np.outer(np.hanning(256), np.hanning(256))
power = np.zeros((256, 256))
with xr.open_dataset("wind.nc") as ds:
    nt = ds.sizes["time"]
    for t in range(0, nt, 50):
        for field in ds.u.isel(time=slice(t, t + 50)).values:
            power += np.abs(np.fft.fft2((field - field.mean()) * window)) ** 2
xr.DataArray(power / nt, dims=("ky", "kx"), name="power").to_netcdf("power.nc")
