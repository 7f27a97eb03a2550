from multiprocessing import Pool

import h5py
import numpy as np

N = 5000
wave = np.linspace(400, 700, 128)


def save(path, flux):
    with h5py.File(path, "w") as f: f["flux"] = flux


def model(i):
    temp = 3000 + 2.0 * i
    return 1e15 / wave**5 / np.expm1(1.4388e7 / (wave * temp))


if __name__ == "__main__":
    with Pool(2) as pool:
        flux = pool.map(model, range(N))
    save("spectra.h5", np.stack(flux))
