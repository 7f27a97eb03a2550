import random

random.seed(2)
pool = ["".join(random.choices("ACGT", k=60)) for _ in range(2000)]
with open("lane.tsv", "w") as f:
    for i in range(220_000):
        f.write(f"r{i}\tS{random.randrange(24):02d}\t{random.choice(pool)}\n")
