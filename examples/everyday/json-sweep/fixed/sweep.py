import numpy as np
import results

t = np.linspace(0, 50, 20000)
runs = []
for damping in np.linspace(0.01, 0.3, 16):
    for omega in range(1, 8):
        runs.append({"damping": float(damping), "omega": omega, "x": np.exp(-damping * t) * np.cos(omega * t)})
results.save(runs)
