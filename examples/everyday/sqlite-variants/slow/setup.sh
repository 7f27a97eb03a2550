#!/bin/sh
set -e
python3 - <<'PY'
import os, random, sqlite3
random.seed(0)
if os.path.exists("variants.db"): os.remove("variants.db")
db = sqlite3.connect("variants.db")
db.execute("create table variant (gene text, pos integer, af real, note text)")
db.executemany("insert into variant values (?,?,?,?)", ((f"G{random.randrange(5000)}", random.randrange(10**8),
    random.random() ** 4, "missense_variant|MODERATE|protein_coding|" * 3) for _ in range(150000)))
db.commit()
PY
