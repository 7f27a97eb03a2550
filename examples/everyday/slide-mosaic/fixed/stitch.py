import numpy as np
import zarr

import settings as cfg


def acquire(row, col):
    rng = np.random.default_rng([row, col])
    return rng.poisson(300, (cfg.FIELD, cfg.FIELD)).astype(np.uint16)


def main():
    cfg.STORE.parent.mkdir(exist_ok=True)
    root = zarr.open_group(cfg.STORE, mode="w")
    dapi = root.create_array(
        "dapi",
        shape=tuple(n * cfg.FIELD for n in cfg.GRID),
        chunks=(cfg.CHUNK, cfg.CHUNK),
        dtype="uint16",
    )
    for r, c in np.ndindex(*cfg.GRID):
        y, x = r * cfg.FIELD, c * cfg.FIELD
        dapi[y:y + cfg.FIELD, x:x + cfg.FIELD] = acquire(r, c)
    print("contrast limits", np.percentile(dapi[:], [1, 99.8]))


if __name__ == "__main__":
    main()
