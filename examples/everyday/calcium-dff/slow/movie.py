import h5py as h5


class Movie:
    """Lazy access to one channel of a two-photon recording."""

    def __init__(self, filename, channel="green"):
        self.file = h5.File(filename, "r")
        self.frames = self.file["imaging"][channel]

    def __len__(self):
        return self.frames.shape[0]

    def frame(self, t):
        return self.frames[t].astype("float32")

    def close(self):
        self.file.close()
