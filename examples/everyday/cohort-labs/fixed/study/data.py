from functools import cache
from pathlib import Path

import pandas

DATA = Path(__file__).resolve().parents[1] / "data"


@cache
def load_labs():
    return pandas.read_csv(
        DATA / "labs.csv",
        dtype={"test": "category"},
    )


def history(patient, test):
    labs = load_labs()
    return labs[(labs.patient == patient) & (labs.test == test)]
