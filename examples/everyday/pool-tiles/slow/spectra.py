import os
from multiprocessing import Pool

import h5py
import numpy as np

N = 5000
wave = np.linspace(400, 700, 128)


def save(path, flux):
    with h5py.File(path, "w") as f: f["flux"] = flux


def load(path):
    with h5py.File(path, "r") as f: return f["flux"][:]


def model(i):
    temp = 3000 + 2.0 * i
    path = f"parts/{i:05d}.h5"
    save(path, 1e15 / wave**5 / np.expm1(1.4388e7 / (wave * temp)))
    return path


if __name__ == "__main__":
    os.mkdir("parts")
    with Pool(2) as pool:
        paths = pool.map(model, range(N))
    save("spectra.h5", np.stack([load(p) for p in paths]))
