#!/bin/sh
set -e
python3 - <<'PY'
import h5py, numpy as np
r = np.random.default_rng(0); n = 9000
with h5py.File("events.h5", "w") as f:
    f["muon/pt"] = r.exponential(30, n); f["muon/eta"] = r.normal(0, 1.5, n); f["muon/iso"] = r.random(n)
PY
