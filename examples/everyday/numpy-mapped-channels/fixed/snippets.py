import numpy as np


class Recording:
    def __init__(self, path, channels):
        self.path, self.channels = path, channels
        self.samples = np.asarray(np.memmap(path, dtype="i2", mode="r")).reshape(-1, channels)

    def snippet(self, t, channel):
        return np.array(self.samples[t - 30:t + 60, channel])


rec = Recording("probe.bin", 64)
rng = np.random.default_rng(0)
times = rng.integers(100, 999_000, 40_000)
template = np.mean([rec.snippet(t, t % 64) for t in times], axis=0)
print(template.min(), template.max())
