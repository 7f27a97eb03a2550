import sqlite3

import numpy as np

rng = np.random.default_rng(12)
sample = rng.lognormal(size=3000)
db = sqlite3.connect("fits.db")
db.execute("CREATE TABLE fit (batch INTEGER, median REAL, mean REAL)")
for batch in range(5):
    rows = []
    for _ in range(20):
        draws = rng.choice(sample, (250, sample.size))
        rows += zip([batch] * 250, np.median(draws, axis=1).tolist(), draws.mean(axis=1).tolist())
    with db:
        db.executemany("INSERT INTO fit VALUES (?, ?, ?)", rows)
print(db.execute("SELECT count(*), avg(median) FROM fit").fetchone())
db.close()
