import random
import sqlite3


def outbreak(seed, n=2000, beta=0.3, gamma=0.1):
    rng = random.Random(seed)
    s, i = n - 5, 5
    for day in range(150):
        p = beta * i / n
        new = sum(rng.random() < p for _ in range(s))
        gone = sum(rng.random() < gamma for _ in range(i))
        s, i = s - new, i + new - gone
        yield seed, day, s, i


db = sqlite3.connect("runs.db")
with db:
    db.execute("CREATE TABLE state (run INTEGER, day INTEGER, s INTEGER, i INTEGER)")
    for seed in range(200):
        rows = list(outbreak(seed))
        db.executemany("INSERT INTO state VALUES (?, ?, ?, ?)", rows)
print(db.execute("SELECT avg(peak) FROM (SELECT max(i) AS peak FROM state GROUP BY run)").fetchone()[0])
db.close()
