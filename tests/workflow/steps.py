"""Steps for pipelines with a planted bottleneck: steps.py STEP ARGUMENT..."""

import hashlib
import os
import sys
import time

MIB = 1 << 20


def produce(path, mebibytes):
    with open(path, "wb") as out:
        for _ in range(int(mebibytes)):
            out.write(bytes(MIB))


def digest(source, target, rounds):
    state = hashlib.sha256()
    with open(source, "rb") as data:
        while block := data.read(MIB):
            for _ in range(int(rounds)):
                state.update(block)
    with open(target, "w") as out:
        out.write(state.hexdigest())


def scatter(folder):
    os.makedirs(folder)
    for number in range(2000):
        with open(f"{folder}/{number}.json", "w") as out:
            out.write("{}")


def simulate(path):
    """Saves its state under one name again and again, by way of a draft."""
    state = bytes(24 * MIB)
    for _ in range(16):
        time.sleep(0.002)
        with open(f"{path}.tmp", "wb") as out:
            out.write(state)
        os.rename(f"{path}.tmp", path)


globals()[sys.argv[1]](*sys.argv[2:])
