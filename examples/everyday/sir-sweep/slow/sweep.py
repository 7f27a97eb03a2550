import itertools
import logging
import math
import os

import numpy as np
import pandas as pd

OUTFILE = "sweep_results.csv"
logging.basicConfig(filename="sweep.log", filemode="w", level=logging.INFO, format="%(message)s")


def final_size(r0, coverage):
    z = 0.9
    for _ in range(40):
        z = (1 - coverage) * (1 - math.exp(-r0 * z))
    return z


if os.path.exists(OUTFILE):
    os.remove(OUTFILE)

grid = itertools.product(np.linspace(1.1, 6, 80), np.linspace(0, 0.9, 50))
for n, (r0, cov) in enumerate(grid):
    row = {"R0": r0, "coverage": cov, "attack_rate": final_size(r0, cov)}
    pd.DataFrame([row]).to_csv(OUTFILE, mode="a", index=False,
                               header=not os.path.exists(OUTFILE))
    if n % 250 == 0:
        logging.info("%d scenarios done", n)
