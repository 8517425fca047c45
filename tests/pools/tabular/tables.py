"""Seeded tables for the tests of table pools and of the default classifier."""

import numpy as np
import pandas as pd

from pyeoc.pools.tabular.table import TrainingTable


def customers(n_rows, seed=0):
    """Text, gaps, a date, an id and noise. The label follows `plan`, `spend` and `joined`."""
    rng = np.random.default_rng(seed)
    plan = rng.choice(["basic", "silver", "gold", "trial"], n_rows)
    spend, days = rng.lognormal(size=n_rows), rng.integers(1000, size=n_rows)
    score = (
        3 * (plan == "gold") + 2 * np.log(spend) + (days - 500) / 300 + rng.logistic(size=n_rows)
    )
    X = pd.DataFrame(
        {
            "id": [f"c{seed}-{i}" for i in range(n_rows)],
            "plan": plan,
            "spend": np.where(rng.random(n_rows) < 0.05, np.nan, spend),
            "joined": np.datetime64("2020-01-01") + days.astype("timedelta64[D]"),
            "town": [f"town {i}" for i in rng.integers(30, size=n_rows)],
            "noise": rng.normal(size=n_rows),
            "member": rng.random(n_rows) < 0.5,
        }
    )
    return X, np.where(score > 1.5, "stays", "leaves")


def training_table(X, n_levels, target, weights=None, groups=None):
    return TrainingTable(
        np.asarray(X, float),
        np.asarray(n_levels),
        np.asarray(target, np.uint16),
        int(max(target)) + 1,
        np.ones(len(X)) if weights is None else weights,
        np.arange(len(X), dtype=np.int32) if groups is None else groups.astype(np.int32),
    )
