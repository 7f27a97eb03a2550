import random
import sqlite3

N_LIGANDS = 1800


def dock(ligand):
    r = random.Random(ligand)
    return min(r.gauss(-6.0, 1.1) for _ in range(9)), r.uniform(180, 520)


def record(conn, ligand, score, weight):
    conn.execute(
        "INSERT INTO poses (ligand, score, mol_weight) VALUES (?, ?, ?)",
        (ligand, score, weight),
    )


db = sqlite3.connect("screen.db")
db.execute("CREATE TABLE poses (ligand TEXT PRIMARY KEY, score REAL, mol_weight REAL)")
for n in range(N_LIGANDS):
    name = "LIG{:06d}".format(n)
    record(db, name, *dock(name))
db.commit()

for hit in db.execute("SELECT ligand, score FROM poses WHERE mol_weight < 450 ORDER BY score LIMIT 10"):
    print("%s %.2f" % hit)
db.close()
