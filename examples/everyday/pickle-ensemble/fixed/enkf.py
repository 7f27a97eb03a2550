import pickle
import numpy as np


class Filter:
    def __init__(self, members, size):
        self.rng = np.random.default_rng(3)
        self.x = self.rng.normal(size=(members, size))
        self.cycle = 0

    def advance(self):
        self.x += 0.1 * (np.roll(self.x, 1, axis=1) - self.x)
        self.x -= 0.05 * self.x.mean(axis=0)
        self.cycle += 1

    def save(self):
        with open(f"state/cycle{self.cycle:02d}.pkl", "wb") as f:
            pickle.dump(vars(self), f)


kf = Filter(40, 20000)
for _ in range(9):
    kf.advance()
    kf.save()
    print(kf.cycle, kf.x.std())
