from functools import lru_cache

import pandas as pd


@lru_cache
def samples():
    return pd.read_csv("samples.csv")


def site_samples(site):
    df = samples()
    return df[df.site == site]
