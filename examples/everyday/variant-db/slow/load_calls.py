import argparse
import random
import sqlite3

from store import VariantStore


def main():
    p = argparse.ArgumentParser()
    p.add_argument("-n", type=int, default=100)
    p.add_argument("--db", default="variants.sqlite")
    opts = p.parse_args()

    random.seed(42)
    db = VariantStore(opts.db)
    for _ in range(opts.n):
        ref, alt = random.sample("ACGT", 2)
        db.add("chr%d" % random.randint(1, 5), random.randrange(10**8), ref, alt, random.uniform(5, 60))
    db.close()

    con = sqlite3.connect(opts.db)
    for row in con.execute("SELECT chrom, count(*), round(avg(qual), 3) FROM calls GROUP BY chrom"):
        print(*row)
    con.close()


main()
