import h5py
import numpy as np

rng = np.random.default_rng(11)
movie = rng.poisson(40, size=(32, 512, 512)).astype("uint16")
movie[10:14, 100:120, 200:220] += 60
with h5py.File("session01.h5", "w") as f:
    f.create_dataset("imaging/green", data=movie, chunks=(32, 64, 64), compression="gzip", compression_opts=2)
