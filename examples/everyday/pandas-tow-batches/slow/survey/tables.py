import pandas as pd

COLUMNS = ["haul", "species", "length", "mass", "depth"]


def batches(path, size=12000):
    """Yield the table in pieces that fit in memory."""
    start = 1
    while True:
        part = pd.read_csv(path, names=COLUMNS, skiprows=start, nrows=size)
        if part.empty:
            return
        yield part
        start += size
