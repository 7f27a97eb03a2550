import numpy as np

from .data import history

TREATED = range(0, 1500, 20)


def yearly_slope(patient):
    h = history(patient, "egfr")
    return np.polyfit(h.day / 365.25, h.value, 1)[0]


slopes = [yearly_slope(p) for p in TREATED]
print(f"eGFR slope {np.mean(slopes):.3f} +- {np.std(slopes):.3f} per year, n = {len(slopes)}")
