import numpy as np

t = np.random.default_rng(7).normal([150, 2, 19, 18.3, 1.2], [.3, .3, 1.5, 1.4, .3], (300000, 5))
np.savetxt("field7.cat", t, fmt="%.5f", header="ra dec g r parallax")
