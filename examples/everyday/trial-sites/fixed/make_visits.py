from pathlib import Path
import numpy as np
import pandas as pd

g = np.random.default_rng(0)
n = 60000
Path("data").mkdir(exist_ok=True)
pd.DataFrame({"site": g.integers(1, 41, n), "patient": g.integers(1, 9000, n),
              "arm": g.choice(["placebo", "active"], n), "sbp": g.normal(135, 15, n).round(1),
              "weight": g.normal(78, 12, n).round(1)}).to_csv("data/visits.csv", index=False)
