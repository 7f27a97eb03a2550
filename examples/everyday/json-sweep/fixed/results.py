import json
import numpy as np


def save(runs):
    np.savez("curves.npz", x=np.stack([r["x"] for r in runs]))
    with open("sweep.json", "w") as f:
        json.dump([{k: v for k, v in r.items() if k != "x"} for r in runs], f, indent=2)
