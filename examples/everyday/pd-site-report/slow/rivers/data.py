import pandas as pd


def samples():
    return pd.read_csv("samples.csv")


def site_samples(site):
    df = samples()
    return df[df.site == site]
