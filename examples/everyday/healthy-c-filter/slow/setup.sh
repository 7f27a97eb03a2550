#!/bin/sh
set -e
python3 - <<'PY'
import numpy as np
np.random.default_rng(0).standard_normal(24_000_000, dtype="f4").tofile("trace.f32")
PY
gcc -O2 -g lowpass.c -o lowpass -lm
