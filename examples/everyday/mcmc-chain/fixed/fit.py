from argparse import ArgumentParser

import numpy as np

from backend import ChainStore


def log_prob(p):
    return -0.5 * (((p - [70.0, 0.3]) / [1.5, 0.02]) ** 2).sum(axis=1)


parser = ArgumentParser()
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--walkers", type=int, default=16)
opt = parser.parse_args()

rng = np.random.default_rng(42)
pos = np.tile([68.0, 0.28], (opt.walkers, 1))
with ChainStore("chain.h5", opt.steps, opt.walkers, 2) as store, open("fit.log", "w") as log:
    for i in range(opt.steps):
        trial = pos + rng.normal(size=pos.shape) * [1.0, 0.015]
        ok = np.log(rng.random(opt.walkers)) < log_prob(trial) - log_prob(pos)
        pos[ok] = trial[ok]
        store.save(i, pos)
        if i % 200 == 0:
            print(f"step {i} acceptance {ok.mean():.2f}", file=log, flush=True)
    print("H0, Om =", store.chain[opt.steps // 4:].mean(axis=(0, 1)))
