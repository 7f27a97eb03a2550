import sys
from numpy import genfromtxt, histogram, median

ra, dec, g, r, plx = genfromtxt(sys.argv[1],
                                comments='#',
                                unpack=True)
near = plx > 1.5
print(near.sum(), 'nearby stars, median g-r', round(median((g - r)[near]), 4))
print(histogram(r[near], bins=10, range=(13, 23))[0])
