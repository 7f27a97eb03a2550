#!/bin/sh
set -e
python3 - <<'PY'
import numpy as np
r = np.random.default_rng(0)
np.savetxt("halos.dat", r.lognormal(0, 1, (450000, 12)), fmt="%.6e", header="mass x y z vx vy vz rvir rs vmax spin conc")
PY
