"""Import time, and how the time and peak memory of a fit grow with the job."""

import resource
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bench.default_model import mixed_table
from bench.harness import best_time, show_seconds
from pyeoc import EnsembleClassifier
from pyeoc.pools import RandomSubspaceKNN

IMPORTS = [
    "import pyeoc",
    "from pyeoc import diversity",
    "from pyeoc import EnsembleClassifier",
    "from sklearn.ensemble import RandomForestClassifier",
]
MODELS: dict[str, Callable[[], Any]] = {
    "defaults": lambda: EnsembleClassifier(random_state=0),
    "forest": lambda: RandomForestClassifier(200, n_jobs=-1, random_state=0),
    "KNN pool of 10": lambda: RandomSubspaceKNN(10, random_state=0),
    "KNN pool of 100": lambda: RandomSubspaceKNN(100, random_state=0),
}
# Model, training rows, features and classes. "mixed" is a table with text, gaps and a date.
JOBS: list[tuple[Any, ...]] = [
    *(("defaults", n_rows, "mixed", 2) for n_rows in (10_000, 100_000, 1_000_000)),
    *((model, 20_000, 50, 10) for model in ("defaults", "forest")),
    ("defaults", 200_000, 50, 100),
    ("KNN pool of 10", 200_000, 50, 10),
    ("KNN pool of 100", 20_000, 50, 10),
]
QUERIES = 5000


def draw(n_rows: int, n_features: Any, n_classes: int) -> tuple[Any, Any]:
    if n_features == "mixed":
        return mixed_table(n_rows)
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_rows)
    X = rng.standard_normal((n_rows, n_features))
    X += rng.standard_normal((n_classes, n_features))[y] * 3 / np.sqrt(n_features)
    return X, y


def run_job(name: str, n_rows: int, n_features: Any, n_classes: int) -> list[str]:
    X, y = draw(n_rows + QUERIES, n_features, n_classes)
    start = perf_counter()
    model = MODELS[name]().fit(X[:n_rows], y[:n_rows])
    fitted = perf_counter()
    model.predict(X[n_rows:])
    times = [fitted - start, perf_counter() - fitted, best_time(lambda: model.predict(X[:1]))[0]]
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return [*map(show_seconds, times), f"{peak / 1e6:,.0f} MB"]


def time_import(statement: str) -> float:
    return best_time(lambda: subprocess.run([sys.executable, "-c", statement], check=True))[0]


def main() -> None:
    print("| In a new interpreter | Time |\n|---|--:|")
    for statement in IMPORTS:
        print(f"| `{statement}` | {show_seconds(time_import(statement))} |")
    print(f"\n| Model | Rows | Features | Classes | Fit | Predict {QUERIES:,} | Predict 1 | Peak |")
    print("|---|" + "--:|" * 7)
    for name, *shape in JOBS:
        # A process's peak never falls, so each job gets its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            figures = process.submit(run_job, name, *shape).result()
        print(
            "|",
            " | ".join([name, f"{shape[0]:,}", *map(str, shape[1:]), *figures]),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main()
