"""The data sets of the accuracy benchmark, and harder variants of some."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Data = tuple[NDArray[np.float64], NDArray[Any]]

DEVELOPMENT = [
    "glass",
    "ionosphere",
    "isolet-subset",
    "letter",
    "optdigits",
    "pima",
    "segmentation-test",
    "wine",
    "ionosphere+noise",
    "segmentation-test+noise",
    "wine+skew",
    "optdigits+unbalanced",
]
# Not looked at while the defaults were being designed.
SET_ASIDE = [
    "digits132",
    "liver",
    "pendigits",
    "vowel",
    "wdbc",
    "vowel+noise",
    "pendigits+skew",
    "wdbc+unbalanced",
]


def add_noise(X: NDArray[Any], y: NDArray[Any], rng: np.random.Generator) -> Data:
    """Four useless features for each real one: shuffled copies."""
    return np.hstack([X, rng.permuted(np.tile(X, 4), axis=0)]), y


def skew(X: NDArray[Any], y: NDArray[Any], rng: np.random.Generator) -> Data:
    """Log-normal features on scales a million apart."""
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.exp(2 * standard) * 10 ** rng.uniform(-3, 3, X.shape[1]), y


def unbalance(X: NDArray[Any], y: NDArray[Any], rng: np.random.Generator) -> Data:
    """Classes thinned geometrically, the last to a tenth."""
    codes = np.unique(y, return_inverse=True)[1]
    kept = rng.random(len(y)) < np.geomspace(1, 0.1, codes.max() + 1)[codes]
    return X[kept], y[kept]


VARIANTS: dict[str, Callable[..., Data]] = {
    "noise": add_noise,
    "skew": skew,
    "unbalanced": unbalance,
}


def load(name: str, data_dir: Path) -> Data:
    """A set's raw features and labels, without repeated rows, and at most 20,000 of them."""
    source, _, variant = name.partition("+")
    if source == "digits132":
        with np.load(data_dir / "digits132.npz") as data:
            X, y = data["X"][:20_000].astype(np.float64), data["y"][:20_000]
    else:
        table = pd.read_csv(data_dir / "uci" / f"{source}.csv").drop_duplicates()
        X, y = table.iloc[:, :-1].to_numpy(np.float64), np.asarray(table["class"])
    return VARIANTS[variant](X, y, np.random.default_rng(0)) if variant else (X, y)
