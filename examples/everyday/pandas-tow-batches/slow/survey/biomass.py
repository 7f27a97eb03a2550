import sys

import numpy as np

from .tables import batches

total = np.zeros(40)
for part in batches(sys.argv[1]):
    total += np.bincount(part["species"], part["mass"], minlength=40)
print(total.round(1))
