import numpy as np

import persist

rng = np.random.default_rng(8)
spins = rng.integers(0, 4, (800, 800), dtype=np.int8)
for temperature in (0.8, 1.0, 1.2, 1.4):
    move = rng.random(spins.shape) < 0.1 / temperature
    spins = np.where(move, np.roll(spins, 1, axis=0), spins)
    persist.save({"T": temperature, "spins": spins}, f"state_{temperature}.pkl.gz")
