"""Finds the strongest period of each light curve."""

import sys

from mpi4py import MPI


def main():
    import numpy as np
    import pandas as pd
    from scipy.signal import lombscargle

    world = MPI.COMM_WORLD
    shares = np.array_split(np.load(sys.argv[1]), world.size) if world.rank == 0 else None
    frequencies = np.linspace(0.01, 20, 200_000)
    periods = [
        2 * np.pi / frequencies[lombscargle(times, flux, frequencies).argmax()] for times, flux in world.scatter(shares)
    ]
    gathered = world.gather(periods)
    if world.rank == 0:
        pd.Series(np.concatenate(gathered), name="period").to_csv(sys.argv[2])


main()
