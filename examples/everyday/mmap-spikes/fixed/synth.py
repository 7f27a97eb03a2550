from functools import cached_property

import numpy as np


class Recording:
    def __init__(self, path, n_samples, n_channels):
        self.path = path
        np.lib.format.open_memmap(path, "w+", "i2", (n_samples, n_channels))

    @cached_property
    def samples(self):
        return np.load(self.path, mmap_mode="r+")

    def set_channel(self, c, trace):
        self.samples[:, c] = trace


rng = np.random.default_rng(0)
rec = Recording("probe.npy", 60000, 768)
lfp = (200 * np.sin(np.arange(60000) / 600)).astype("i2")
for c in range(768):
    rec.set_channel(c, lfp + rng.integers(-40, 40, lfp.size, dtype="i2"))
