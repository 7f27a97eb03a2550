import sys

import h5py
import numpy

N_EVENTS = 4000
RATE = 100.0


def get_trace(fname, i):
    with h5py.File(fname, mode="r") as hf:
        return hf["events/BHZ"][i]


def first_break(x):
    return (abs(x) > 5 * x[:80].std()).argmax() / RATE


def main(fname):
    picks = [first_break(get_trace(fname, i)) for i in range(N_EVENTS)]
    print("P arrival quartiles (s):", numpy.percentile(picks, [25, 50, 75]))


main(sys.argv[1])
