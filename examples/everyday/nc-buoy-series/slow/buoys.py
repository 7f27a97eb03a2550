import numpy as np
from netCDF4 import Dataset

BUOYS = [(90, 220), (95, 190), (82, 250), (120, 300), (60, 20), (110, 140), (45, 100), (135, 330), (70, 75), (100, 65)]

with Dataset("sst.nc") as nc:
    sst = nc.variables["sst"]
    series = [sst[:, j, i] for j, i in BUOYS]

for (j, i), s in zip(BUOYS, series):
    print(j, i, f"{np.mean(s, dtype='f8'):.3f} {np.max(s):.3f}")
