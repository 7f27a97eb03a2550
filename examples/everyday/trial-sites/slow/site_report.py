from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"


def load_visits():
    visits = pd.read_csv(
        DATA / "visits.csv",
        na_values=["NA", "."],
    )
    return visits.dropna(subset=["sbp"])


def effect(site):
    df = load_visits()
    means = df[df.site == site].groupby("arm").sbp.mean()
    return means["active"] - means["placebo"]


effects = {s: effect(s) for s in range(1, 41)}
print(pd.Series(effects).round(3).to_string())
