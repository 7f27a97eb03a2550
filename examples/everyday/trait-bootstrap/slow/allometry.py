from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
rows = []
for path in sorted(Path().glob("trees_*.csv")):
    x, y = np.log(pd.read_csv(path)).to_numpy().T
    draws = []
    for _ in range(1000):
        i = rng.integers(x.size, size=x.size)
        draws.append(np.polyfit(x[i], y[i], 1)[0])
    rows.append([path.stem, *np.percentile(draws, [2.5, 50, 97.5])])
pd.DataFrame(rows, columns=["site", "lo", "median", "hi"]).to_csv("exponents.csv", index=False, float_format="%.4f")
