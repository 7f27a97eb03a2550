import h5py
import numpy as np

WALKERS, FRAMES, STRIDE, DT = 20000, 25, 100, 1e-3

rng = np.random.default_rng(12)
x = np.zeros(WALKERS)
with h5py.File("ensemble.h5", "w") as f, open("progress.log", "w") as log:
    traj = f.create_dataset("x", (FRAMES, WALKERS), "f4", chunks=(1, WALKERS))
    for frame in range(FRAMES):
        for _ in range(STRIDE):
            x += DT * (x - x * x * x) + np.sqrt(2 * DT) * rng.standard_normal(WALKERS)
        traj[frame] = x
        print(f"frame {frame} variance {x.var():.5f}", file=log, flush=True)
print(f"final variance {x.var():.6f}")
