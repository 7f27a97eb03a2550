import numpy as np

rng = np.random.default_rng(5)
for night in range(4):
    np.savetxt(f"night{night}.dat", rng.uniform(0, 99, (120_000, 8)), fmt="%.3f", header="counts per fibre")
