import h5py
import numpy as np

rng = np.random.default_rng(4)
w = rng.normal(size=(4000, 600)).astype("f4")
for row, onset in zip(w, rng.integers(100, 400, len(w))):
    row[onset:] *= 8
with h5py.File("waveforms.hdf5", "w") as f:
    f["events/BHZ"] = w
