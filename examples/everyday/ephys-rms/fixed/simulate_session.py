import h5py
import numpy as np

rng = np.random.default_rng(11)
traces = rng.normal(0, 14, (32, 200_000)).astype("int16")
with h5py.File("session01.h5", "w") as f:
    d = f.create_dataset("acquisition/traces", data=traces,
                         chunks=(32, 10_000), compression="gzip", compression_opts=1)
    d.attrs["uV_per_bit"] = 0.195
