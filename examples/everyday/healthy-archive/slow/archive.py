"""Pack a run of detector frames for the long-term archive, where space is charged."""
import h5py
import numpy as np

frames = np.load("frames.npy", mmap_mode="r")
with h5py.File("archive.h5", "w") as f:
    out = f.create_dataset("frames", frames.shape, frames.dtype, chunks=(4, 512, 512),
                           shuffle=True, compression="gzip", compression_opts=1)
    totals = []
    for k in range(0, len(frames), 4):
        block = np.array(frames[k:k + 4])
        totals.extend(block.sum(axis=(1, 2)))
        out[k:k + 4] = block
    f["total_counts"] = totals
