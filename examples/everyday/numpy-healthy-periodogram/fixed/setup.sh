#!/bin/sh
set -e
python3 -c "
import numpy as np
np.random.default_rng(1).standard_normal(40 * 2**20, dtype='f4').tofile('voltage.f32')"
