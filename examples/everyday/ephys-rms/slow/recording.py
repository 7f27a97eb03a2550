import h5py


class Recording:
    """One extracellular recording, channels x samples."""

    def __init__(self, path):
        self._file = h5py.File(path, "r")
        self._traces = self._file["acquisition/traces"]
        self.gain = self._traces.attrs["uV_per_bit"]

    def channel(self, index):
        return self._traces[index, :] * self.gain

    def close(self):
        self._file.close()
