import sqlite3


def rare_variants(db, gene):
    return db.execute("SELECT pos, af FROM variant WHERE gene = ? AND af < 0.01", (gene,)).fetchall()


def main():
    db = sqlite3.connect("variants.db")
    db.execute("CREATE INDEX IF NOT EXISTS by_gene ON variant (gene)")
    panel = [f"G{i}" for i in range(0, 5000, 30)]
    for gene in panel:
        hits = rare_variants(db, gene)
        print(gene, len(hits), f"{sum(af for _, af in hits):.5f}")
    db.close()


main()
