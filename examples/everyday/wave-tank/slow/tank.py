from pathlib import Path

import h5py
import numpy as np

N, STEPS, EVERY = 300, 2000, 100
out = Path("results")
out.mkdir(exist_ok=True)

y, x = np.mgrid[-1:1:N * 1j, -1:1:N * 1j]
eta = np.exp(-20 * (x**2 + y**2))
old = eta.copy()
with h5py.File(out / "surface.h5", "w") as f, (out / "run.log").open("w") as log:
    snaps = f.create_dataset("eta", (STEPS // EVERY, N, N), "f4", chunks=(1, N, N))
    for step in range(STEPS):
        lap = sum(np.roll(eta, s, a) for s in (1, -1) for a in (0, 1)) - 4 * eta
        eta, old = 2 * eta - old + 0.2 * lap, eta
        if step % EVERY == 0:
            snaps[step // EVERY] = eta
            f.flush()
            print(step, f"{eta.max():.5f}", file=log, flush=True)
print(f"rms height {eta.std():.6f}")
