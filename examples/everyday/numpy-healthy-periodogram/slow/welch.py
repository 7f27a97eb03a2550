import numpy as np

N = 4096
window = np.hanning(N)
rows = []
with open("voltage.f32", "rb") as f:
    while (block := np.fromfile(f, "f4", 512 * N)).size:
        frames = np.lib.stride_tricks.sliding_window_view(block, N)[::N // 4]
        rows.append((np.abs(np.fft.rfft(frames * window)) ** 2).mean(axis=0))
np.save("spectrogram.npy", rows)
print(np.mean(rows))
