import numpy as np

rng = np.random.default_rng(15)
n = 18000 * 20
u, v, w, e = rng.normal(size=(4, n))
np.savetxt("sonic_10Hz.dat", np.c_[np.arange(n) / 10, 3 + u, v, 0.4 * w, 291 + 0.2 * w + 0.3 * e, 410 - w + e],
           fmt="%.3f", delimiter=",", header="t,u,v,w,Ts,co2", comments="")
