from glob import glob

import xarray

files = sorted(glob("run1/sfc_*.nc"))
ds = xarray.open_mfdataset(files)

total = ds.pr.sum("time").compute()
print(len(files), "days")
print("mean total %.2f mm, wettest cell %.2f mm" % (total.mean(), total.max()))
ds.close()
