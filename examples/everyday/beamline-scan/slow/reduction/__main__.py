import sys

import numpy as np

from . import calib

rng = np.random.default_rng(8)
counts = []
with open("reduction.log", "w") as log:
    for i in range(int(sys.argv[1])):
        frame = rng.integers(20, 200, (128, 128))
        counts.append(calib.correct(frame).sum())
        if i % 50 == 0:
            print("exposure", i, file=log, flush=True)
np.savetxt("intensity.txt", counts, fmt="%.3f")
print("mean intensity %.3f" % np.mean(counts))
