#!/bin/sh
set -e
python3 - <<'PY'
import io, numpy as np
b = io.BytesIO()
np.savetxt(b, np.random.default_rng(0).random((100000, 4)) * [1000, 1000, 60, 1], fmt="%.6f")
open("cloud.xyz", "wb").write(b.getvalue() * 28)
PY
g++ -std=c++17 -O2 -g canopy.cpp -o canopy
