import numpy as np
import pandas as pd


def sample(n_draws, n_params, seed=1):
    rng = np.random.default_rng(seed)
    mu = rng.normal(size=n_params)
    draws = mu + 0.3 * rng.standard_normal((n_draws, n_params))
    return pd.DataFrame(draws, columns=[f"beta[{i}]" for i in range(n_params)])


def main():
    draws = sample(40_000, 50)
    print(draws.mean().round(3).to_string())
    draws.rename_axis("draw").to_parquet("draws.parquet")


if __name__ == "__main__":
    main()
