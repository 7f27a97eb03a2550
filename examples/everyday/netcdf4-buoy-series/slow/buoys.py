import numpy as np
from netCDF4 import Dataset

BUOYS = [(40, 100), (95, 610), (180, 33), (222, 404), (270, 515), (301, 250), (333, 700)]


def extract(var, points):
    return np.column_stack([var[:, j, i] for j, i in points])


with Dataset("hindcast.nc") as nc:
    series = np.asarray(extract(nc["hs"], BUOYS))
print(series.max(axis=0), series.sum())
