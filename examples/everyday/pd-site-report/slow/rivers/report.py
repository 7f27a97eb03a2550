from . import data


def load(df, species):
    """Flow-weighted mean concentration."""
    return (df[species] * df.flow).sum() / df.flow.sum()


if __name__ == "__main__":
    for site in range(30):
        df = data.site_samples(site)
        print(site, len(df), f"{load(df, 'no3'):.4f} {load(df, 'po4'):.4f}")
