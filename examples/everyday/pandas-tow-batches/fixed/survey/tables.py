import pandas as pd

COLUMNS = ["haul", "species", "length", "mass", "depth"]


def batches(path, size=12000):
    """Yield the table in pieces that fit in memory."""
    yield from pd.read_csv(path, names=COLUMNS, skiprows=1, chunksize=size)
