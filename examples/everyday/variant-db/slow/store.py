import sqlite3 as sql


class VariantStore:
    def __init__(self, path):
        self.conn = sql.connect(path)
        self.conn.execute("CREATE TABLE calls (chrom TEXT, pos INT, ref TEXT, alt TEXT, qual REAL)")

    def add(self, *call):
        self.conn.execute(
            "INSERT INTO calls VALUES (?, ?, ?, ?, ?)",
            call,
        )
        self.conn.commit()

    def close(self):
        self.conn.close()
