import numpy as np
from netCDF4 import Dataset

BUOYS = [(40, 100), (95, 610), (180, 33), (222, 404), (270, 515), (301, 250), (333, 700)]


def extract(var, points):
    jj, ii = np.transpose(points)
    return np.array([var[t][jj, ii] for t in range(var.shape[0])])


with Dataset("hindcast.nc") as nc:
    series = np.asarray(extract(nc["hs"], BUOYS))
print(series.max(axis=0), series.sum())
