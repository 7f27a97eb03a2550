# Ocean heat content per unit area, by month
import netCDF4 as nc4
import numpy as np

RHO, CP = 1026.0, 3990.0
CACHE_MB = 1  # keep memory down on the login node

nc4.set_chunk_cache(CACHE_MB * 2**20)

src = nc4.Dataset("thetao.nc")
theta = src.variables["thetao"]
dz = np.diff(src["lev"][:], prepend=0)
w = np.cos(np.deg2rad(src["lat"][:]))

for month in range(theta.shape[0]):
    heat = 0.0
    for k in range(len(dz)):
        layer = theta[month, k, :, :]
        heat += RHO * CP * dz[k] * np.average(layer.mean(axis=1), weights=w)
    print(f"month {month + 1:2d}  {heat / 1e9:.4f} GJ/m2")
src.close()
