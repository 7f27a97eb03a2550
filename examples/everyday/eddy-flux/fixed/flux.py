import numpy as np

BLOCK = 30 * 60 * 10  # half an hour at 10 Hz


def read_sonic(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table.T


t, u, v, w, Ts, co2 = read_sonic("sonic_10Hz.dat")
for start in range(0, t.size, BLOCK):
    s = slice(start, start + BLOCK)
    H = 1.2 * 1005 * np.cov(w[s], Ts[s])[0, 1]
    print("%5.1f h  H = %6.2f W/m2  w'c' = %.4f" % (t[start] / 3600, H, np.cov(w[s], co2[s])[0, 1]))
