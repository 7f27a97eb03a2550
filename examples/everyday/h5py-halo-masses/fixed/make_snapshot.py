import h5py
import numpy as np

rng = np.random.default_rng(1)
count = rng.integers(10, 90, 22_000)
with h5py.File("snapshot.h5", "w") as f:
    f["halos/count"] = count
    f["halos/first"] = np.cumsum(count) - count
    f["particles/mass"] = rng.random(count.sum())
