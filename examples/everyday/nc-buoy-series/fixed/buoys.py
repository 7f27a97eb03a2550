import numpy as np
from netCDF4 import Dataset

BUOYS = [(90, 220), (95, 190), (82, 250), (120, 300), (60, 20), (110, 140), (45, 100), (135, 330), (70, 75), (100, 65)]

with Dataset("sst.nc") as nc:
    sst = nc.variables["sst"]
    jj, ii = np.array(BUOYS).T
    series = np.ma.concatenate([sst[t:t + 30][:, jj, ii] for t in range(0, len(sst), 30)]).T

for (j, i), s in zip(BUOYS, series):
    print(j, i, f"{np.mean(s, dtype='f8'):.3f} {np.max(s):.3f}")
