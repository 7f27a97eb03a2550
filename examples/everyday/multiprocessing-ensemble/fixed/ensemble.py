from multiprocessing import Pool

import numpy as np


def member(seed):
    paths = np.random.default_rng(seed).normal(size=(5000, 60)).cumsum(axis=0)
    return paths


def main():
    square = 0
    with Pool(2) as pool:
        for paths in pool.imap(member, range(12)):
            square = square + (paths ** 2).mean(axis=1)
    np.save("msd.npy", square / 12)
    print(square[-1] / 12)


if __name__ == "__main__":
    main()
