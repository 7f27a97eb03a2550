import itertools
import logging
import math
import os

import pandas

logging.basicConfig(filename="sweep.log", filemode="w", level=logging.INFO, format="%(message)s")
outfile = "sweep.csv"


def logistic(r, K, n0=5, t=24):
    return K / (1 + (K / n0 - 1) * math.exp(-r * t))


rates = [i / 100 for i in range(1, 51)]
capacities = range(100, 4100, 100)

for i, (r, K) in enumerate(itertools.product(rates, capacities)):
    row = dict(r=r, K=K, final=logistic(r, K))
    pandas.DataFrame([row]).to_csv(outfile, mode="a", index=False,
                                   header=not os.path.exists(outfile))
    if i % 200 == 0:
        logging.info("%d runs done", i)
