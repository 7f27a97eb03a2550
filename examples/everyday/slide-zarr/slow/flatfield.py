from pathlib import Path

import numpy as np
import zarr

OUT = Path("corrected.zarr")
SIZE = 768
TILE = 32


def acquire():
    y, x = np.mgrid[-1:1:SIZE * 1j, -1:1:SIZE * 1j]
    flat = 1 - 0.2 * (x**2 + y**2)
    return np.random.default_rng(5).poisson(400 * flat), flat


def save(image):
    z = zarr.create_array(
        store=str(OUT),
        shape=image.shape,
        chunks=(TILE, TILE),
        dtype="uint16",
        overwrite=True,
    )
    z[:] = image


if __name__ == "__main__":
    raw, flat = acquire()
    save((raw / flat).astype("uint16"))
    check = zarr.open_array(str(OUT), mode="r")[:]
    print("mean", check.mean(), "max", check.max())
