import h5py as h5


def mean_dark(filename):
    with h5.File(filename, mode="r") as f:
        return f["entry/dark"][()].mean(axis=0)


def correct(frame, darks="darks.h5"):
    return frame - mean_dark(darks)
