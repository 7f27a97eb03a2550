import json
import numpy as np


class Encoder(json.JSONEncoder):
    def default(self, obj):
        if isinstance(obj, np.ndarray):
            return obj.tolist()
        return super().default(obj)


def save(runs):
    with open("sweep.json", "w") as f:
        json.dump(runs, f, cls=Encoder, indent=2)
