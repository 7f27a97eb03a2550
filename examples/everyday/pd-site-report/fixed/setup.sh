#!/bin/sh
set -e
python3 - <<'PY'
import numpy as np, pandas as pd
r = np.random.default_rng(0); n = 350000
pd.DataFrame({"site": r.integers(0, 30, n), "day": r.integers(1, 366, n), "no3": r.gamma(2, 1, n).round(4),
              "po4": r.gamma(1, .1, n).round(4), "ph": r.normal(7, .4, n).round(2), "flow": r.lognormal(2, 1, n).round(3),
              "method": r.choice(["grab", "auto", "sonde"], n)}).to_csv("samples.csv", index=False)
PY
