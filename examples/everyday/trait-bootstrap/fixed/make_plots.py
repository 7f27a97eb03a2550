import numpy as np
import pandas as pd

rng = np.random.default_rng(2)
for site in ["ridge", "slope", "valley", "swamp"]:
    dbh = rng.lognormal(3, 0.5, 4000)
    height = 2.5 * dbh**0.6 * rng.lognormal(0, 0.15, dbh.size)
    pd.DataFrame({"dbh": dbh, "height": height}).round(2).to_csv(f"trees_{site}.csv", index=False)
