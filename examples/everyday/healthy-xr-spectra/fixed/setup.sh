#!/bin/sh
set -e
python3 - <<'PY'
import numpy as np, xarray as xr
xr.Dataset({"u": (("time", "y", "x"), np.random.default_rng(0).standard_normal((400, 256, 256), dtype="f4"))}).to_netcdf("wind.nc")
PY
