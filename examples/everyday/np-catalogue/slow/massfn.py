import sys
import numpy as np


class Catalogue:
    def __init__(self, path):
        table = np.genfromtxt(path, comments="#")
        self.mass, self.vmax = table[:, 0], table[:, 9]

    def mass_function(self, bins=20):
        return np.histogram(np.log10(self.mass), bins=bins)[0]


cat = Catalogue(sys.argv[1])
print(cat.mass_function(), np.median(cat.vmax))
