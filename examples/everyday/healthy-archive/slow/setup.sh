#!/bin/sh
set -e
python3 - <<'PY'
import numpy as np
np.save("frames.npy", np.random.default_rng(0).poisson(0.3, (300, 512, 512)).astype("u2"))
PY
