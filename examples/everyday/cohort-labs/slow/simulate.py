from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(21)
n = 90000
Path("data").mkdir(exist_ok=True)
pd.DataFrame({
    "patient": rng.integers(0, 1500, n),
    "day": rng.integers(0, 1800, n),
    "test": rng.choice(["egfr", "hba1c", "ldl"], n),
    "value": rng.normal(70, 12, n).round(2),
}).to_csv("data/labs.csv", index=False)
