#!/bin/sh
set -e
python3 -c "
import numpy as np
np.random.default_rng(7).integers(-500, 500, (1_000_000, 64), dtype='i2').tofile('probe.bin')"
