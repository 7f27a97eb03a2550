import argparse

import h5py
import numpy as np

SHAPE = (512, 512)
FILTERS = dict(compression="gzip", compression_opts=4, shuffle=True)


def exposures(n):
    rng = np.random.default_rng(42)
    y, x = np.indices(SHAPE)
    q = np.hypot(x - 256, y - 256)
    rate = 0.3 + 2 * np.exp(-((q - 120) / 8) ** 2)
    for _ in range(n):
        yield rng.poisson(rate).astype("uint16")


if __name__ == "__main__":
    p = argparse.ArgumentParser(description="Pack a SAXS scan for the archive")
    p.add_argument("-n", "--frames", type=int, required=True)
    p.add_argument("-o", "--output", required=True)
    a = p.parse_args()

    out = h5py.File(a.output, "w")
    stack = out.create_dataset("entry/data/counts", (a.frames, *SHAPE), "uint16",
                               chunks=(1, *SHAPE), **FILTERS)
    for i, frame in enumerate(exposures(a.frames)):
        stack[i] = frame
    print("photons per frame:", stack[:].sum(axis=(1, 2)))
    out.close()
