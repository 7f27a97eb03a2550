import h5py
import numpy as np


class Snapshot:
    def __init__(self, path):
        self.file = h5py.File(path, "r")
        self.first = self.file["halos/first"][:]
        self.count = self.file["halos/count"][:]
        self.mass = self.file["particles/mass"][:]

    def members(self, halo):
        lo = self.first[halo]
        return self.mass[lo:lo + self.count[halo]]


snap = Snapshot("snapshot.h5")
masses = np.array([snap.members(h).sum() for h in range(len(snap.first))])
print(np.histogram(masses, bins=8)[0])
