import sqlite3


class Register:
    def __init__(self, path):
        self.db = sqlite3.connect(path)
        self.db.execute("CREATE TABLE trial (r REAL, x0 REAL, x REAL)")

    def add(self, r, x0, x):
        self.db.execute("INSERT INTO trial VALUES (?, ?, ?)", (r, x0, x))

    def close(self):
        self.db.commit()
        self.db.close()
