import argparse

import numpy as np

from recording import Recording

ap = argparse.ArgumentParser()
ap.add_argument("session")
ap.add_argument("--channels", type=int, default=32)
args = ap.parse_args()

rec = Recording(args.session)
for ch in range(args.channels):
    v = rec.channel(ch)
    print(f"ch{ch:02d} rms {np.sqrt(np.mean(v * v)):.4f} uV, peak {np.abs(v).max():.2f} uV")
rec.close()
