import numpy as np
import pandas as pd

rng = np.random.default_rng(3)
n = 600_000
pd.DataFrame({"haul": rng.integers(0, 900, n), "species": rng.integers(0, 40, n),
              "length": rng.gamma(9, 4, n).round(1), "mass": rng.gamma(2, 300, n).round(1),
              "depth": rng.uniform(20, 400, n).round(1)}).to_csv("tows.csv", index=False)
