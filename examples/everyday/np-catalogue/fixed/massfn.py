import sys
import numpy as np


class Catalogue:
    def __init__(self, path):
        table = np.loadtxt(path, comments="#", usecols=(0, 9))
        self.mass, self.vmax = table[:, 0], table[:, 1]

    def mass_function(self, bins=20):
        return np.histogram(np.log10(self.mass), bins=bins)[0]


cat = Catalogue(sys.argv[1])
print(cat.mass_function(), np.median(cat.vmax))
