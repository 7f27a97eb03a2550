import sys

import numpy as np


class Exposure:
    def __init__(self, path):
        self.path = path
        self.counts = np.loadtxt(path, comments="#")

    def normalised(self):
        return self.counts / self.counts.mean(axis=0)


stacked = sum(Exposure(p).normalised() for p in sys.argv[1:])
np.save("stacked.npy", stacked)
print(stacked.std())
