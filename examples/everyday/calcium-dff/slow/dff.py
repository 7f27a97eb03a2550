import argparse

import numpy as np

from movie import Movie

ROIS = {"soma": np.s_[100:120, 200:220], "neuropil": np.s_[300:400, 50:150]}

ap = argparse.ArgumentParser()
ap.add_argument("session")
ap.add_argument("--baseline", type=int, default=10, help="frames before the stimulus")
args = ap.parse_args()

mov = Movie(args.session)
traces = []
for t in range(len(mov)):
    img = mov.frame(t)
    img /= img.mean()
    traces.append([img[roi].mean() for roi in ROIS.values()])
mov.close()

F = np.array(traces)
F0 = F[:args.baseline].mean(axis=0)
for name, peak in zip(ROIS, ((F - F0) / F0).max(axis=0)):
    print("%-10s peak dF/F %.4f" % (name, peak))
