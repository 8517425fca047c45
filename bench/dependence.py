"""The default classifier on dependent rows, and the check's cost: `python -m bench.dependence`."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestClassifier

from pyeoc import EnsembleClassifier
from pyeoc.splitting import find_dependence

Case = tuple[Any, Any, Any, Any]
Rng = np.random.Generator

_N_NEW_ROWS = 4000


def _noisy(rng: Rng, n_rows: int) -> tuple[Any, Any]:
    X = rng.normal(size=(n_rows, 10))
    return X, (X[:, 0] + X[:, 1] * X[:, 2] > 0) ^ (rng.random(n_rows) < 0.2)


def copied(jitter: float, numbered: bool, rng: Rng) -> Case:
    (X, y), (X_new, y_new) = _noisy(rng, 600), _noisy(rng, _N_NEW_ROWS)
    X = X.repeat(2, axis=0) + rng.normal(0, jitter, (1200, 10))
    if numbered:
        X, X_new = np.c_[np.arange(1200), X], np.c_[rng.integers(1200, size=_N_NEW_ROWS), X_new]
    return X, y.repeat(2), X_new, y_new


def oversampled(rng: Rng) -> Case:
    X, y = _noisy(rng, 1400)
    kept = ~y | (np.arange(1400) % 5 == 0)
    return *SMOTE(random_state=0).fit_resample(X[kept], y[kept]), *_noisy(rng, _N_NEW_ROWS)


def drifting(rng: Rng) -> Case:
    series = lfilter([np.sqrt(1 - 0.97**2)], [1, -0.97], rng.normal(size=(20_000, 7)), axis=0)
    X, y = series[:, 1:], series[:, 0] + series[:, 1] > 0
    return X[:2000], y[:2000], X[2000:], y[2000:]


def flags(rng: Rng) -> Case:
    X = (rng.random((1000 + _N_NEW_ROWS, 10)) < 0.1).astype(float)
    y = X.sum(axis=1) > 0
    return X[:1000], y[:1000], X[1000:], y[1000:]


CASES: dict[str, Callable[[Rng], Case]] = {
    "Jittered copies": partial(copied, 0.05, False),
    "Copies beside a row number": partial(copied, 0.0, True),
    "SMOTE": oversampled,
    "Time order": drifting,
    "Natural repeats of flags": flags,
}


def accuracies(case: Case) -> dict[str, float]:
    X, y, X_new, y_new = case
    found = {}
    for dependence in ("none", "auto"):
        model = EnsembleClassifier(dependence=dependence, random_state=0).fit(X, y)
        found[f"{dependence}: estimate"] = model.estimated_accuracy_
        found[f"{dependence}: new rows"] = model.score(X_new, y_new)
    return found | {"forest": RandomForestClassifier(random_state=0).fit(X, y).score(X_new, y_new)}


def print_costs() -> None:
    rng = np.random.default_rng(0)
    shapes = [(4000, 50, False), (100, 20_000, False), (10**6, 50, False), (10**5, 50, True)]
    for n_rows, width, jittered in shapes:
        X = rng.standard_normal((n_rows, width), np.float32)
        y = X[:, 0] > 0
        if jittered:
            X[1::2], y[1::2] = X[::2] + 0.02 * X[1::2], y[::2]
        start = time.process_time()
        found = find_dependence(X, y)
        print(f"{n_rows:,} × {width:,}: {time.process_time() - start:.3f} s. {found.description}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="for each case (default: 3)")
    seeds = range(parser.parse_args().seeds)
    print_costs()
    runs = {
        name: pd.DataFrame([accuracies(case(np.random.default_rng(seed))) for seed in seeds]).mean()
        for name, case in CASES.items()
    }
    print((100 * pd.DataFrame(runs).T).round(1).to_string())
