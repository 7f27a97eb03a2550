"""Workers read samples, as a data loader's do. The argument is the way in which they are started."""

import multiprocessing
import sys


def load(number):
    with open(f"sample_{number}.dat", "rb", buffering=0) as sample:
        return sum(len(sample.read(1000)) for _ in range(10))


if __name__ == "__main__":
    for number in range(12):
        with open(f"sample_{number}.dat", "wb", buffering=0) as sample:
            sample.write(bytes(10_000))
    # Leaving the block kills the workers.
    with multiprocessing.get_context(sys.argv[1]).Pool(3) as pool:
        print(sum(pool.map(load, range(12), chunksize=1)))
