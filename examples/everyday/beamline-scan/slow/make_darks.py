import h5py, numpy
with h5py.File("darks.h5", "w") as f:
    f.create_dataset("entry/dark", data=numpy.random.default_rng(1).poisson(30, (12, 128, 128)).astype("u2"),
                     compression="gzip")
