from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"


def load_visits():
    visits = pd.read_csv(
        DATA / "visits.csv",
        na_values=["NA", "."],
    )
    return visits.dropna(subset=["sbp"])


def effect(df, site):
    means = df[df.site == site].groupby("arm").sbp.mean()
    return means["active"] - means["placebo"]


all_visits = load_visits()
effects = {s: effect(all_visits, s) for s in range(1, 41)}
print(pd.Series(effects).round(3).to_string())
