"""The default EnsembleClassifier beside four scikit-learn classifiers, on repeated splits."""

import argparse
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from bench import datasets
from pyeoc import EnsembleClassifier

MODELS: dict[str, Callable[[int], Any]] = {
    "pyeoc": lambda seed: EnsembleClassifier(random_state=seed),
    "bagged KNN": lambda seed: make_pipeline(
        MinMaxScaler(),
        BaggingClassifier(
            KNeighborsClassifier(), 50, max_features=0.5, bootstrap=False, random_state=seed
        ),
    ),
    "forest": lambda seed: RandomForestClassifier(200, n_jobs=-1, random_state=seed),
    "boosting": lambda seed: HistGradientBoostingClassifier(random_state=seed),
    "SVM": lambda _: make_pipeline(StandardScaler(), SVC()),
}
SETS = {"development": datasets.DEVELOPMENT, "set-aside": datasets.SET_ASIDE}
TEST_SHARE = 0.3


def count_splits(n_rows: int) -> int:
    return 10 if n_rows < 1500 else 3 if n_rows < 10_000 else 2


def measure(model: Any, train: datasets.Data, test: datasets.Data) -> dict[str, float]:
    X, y = test
    start = perf_counter()
    model.fit(*train)
    if not hasattr(model, "predict_proba"):
        return {"error": np.mean(model.predict(X) != y), "seconds": perf_counter() - start}
    probabilities = model.predict_proba(X)
    return {
        "seconds": perf_counter() - start,
        "error": np.mean(model.classes_[probabilities.argmax(axis=1)] != y),
        "log loss": log_loss(y, probabilities, labels=model.classes_),
        "least probability": probabilities[y[:, None] == model.classes_].min(),
        "estimated error": 1 - getattr(model, "estimated_accuracy_", np.nan),
    }


def run_set(name: str, data_dir: Path, models: list[str]) -> pd.DataFrame:
    X, y = datasets.load(name, data_dir)
    splits = StratifiedShuffleSplit(count_splits(len(y)), test_size=TEST_SHARE, random_state=0)
    return pd.DataFrame(
        {"set": name, "model": model}
        | measure(MODELS[model](seed), (X[train], y[train]), (X[test], y[test]))
        for seed, (train, test) in enumerate(splits.split(X, y))
        for model in models
    )


def report(runs: pd.DataFrame) -> None:
    means = runs.groupby(["model", "set"], sort=False).mean()
    ours, forest = means.loc["pyeoc"], means.loc["forest"]
    errors = means["error"].unstack("model", sort=False)
    table = (100 * errors).round(2)
    table["pyeoc's estimate"] = (100 * ours["estimated error"]).round(2)
    table["log loss: pyeoc"] = ours["log loss"].round(3)
    table["log loss: forest"] = forest["log loss"].round(3)
    print("| Set |", " | ".join(table.columns), "|\n|---|" + "--:|" * table.shape[1])
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join(f"{value:g}" for value in row), "|")
    print("\nGeometric means of pyeoc's figure over the other's:")
    for model in errors.columns.drop("pyeoc"):
        print(f"- error, {model}: {gmean(errors['pyeoc'] / errors[model]):.2f}")
    print(f"- log loss, forest: {gmean(ours['log loss'] / forest['log loss']):.2f}")
    times = ours["seconds"] / forest["seconds"]
    print(f"- time, forest: {gmean(times):.2f} (at most {times.max():.2f}, on {times.idxmax()})")
    least = runs.loc[runs["model"] == "pyeoc", "least probability"].min()
    print(f"The least probability that pyeoc gave a true class: {least:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--sets", choices=SETS, default="development")
    parser.add_argument("--rivals", nargs="*", choices=list(MODELS)[1:], default=list(MODELS)[1:])
    arguments = parser.parse_args()
    models = [name for name in MODELS if name in ("pyeoc", "forest", *arguments.rivals)]
    report(pd.concat(run_set(name, arguments.data_dir, models) for name in SETS[arguments.sets]))


if __name__ == "__main__":
    main()
