"""Export a simulated cell x gene count matrix."""
from argparse import ArgumentParser

import h5py
import numpy as np


def export(path, counts, level):
    f = h5py.File(path, "w")
    f.create_dataset(
        "X", data=counts, chunks=(100, counts.shape[1]),
        compression="gzip", compression_opts=level,
    )
    f["library_size"] = counts.sum(1)
    f.close()


parser = ArgumentParser()
parser.add_argument("output")
parser.add_argument("--level", type=int, default=9, help="gzip level")
a = parser.parse_args()

export(a.output, np.random.default_rng(4).poisson(0.7, (400, 1000)).astype(np.int32), a.level)
with h5py.File(a.output) as f:
    print(f["X"].shape, f["X"][:].sum(), f["library_size"][:].max())
