from glob import glob

import xarray as xr

files = sorted(glob("daily/iceh.*.nc"))
ice = xr.open_mfdataset(files, data_vars="minimal", coords="minimal", compat="override")

extent = (ice["aice"].data > 15).mean(axis=(1, 2)).compute()
for day, value in zip(ice.time.values, extent):
    print(day, f"{value:.5f}")
ice.close()
