"""The default classifier beside CatBoost, LightGBM and AutoGluon on ordinary tables.

    python -m bench.tables --data-dir DATA --models catboost default --splits 3

DATA/tables holds NAME.csv.gz, with the label in a column `class`. Each result is stored under
--results, so a peer runs only once; --again reruns the models that it names.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

DESIGN = [
    *("adult", "amazon-employee-access", "anneal", "blood-transfusion", "car", "churn"),
    *("credit-g", "eucalyptus", "kr-vs-kp", "maternal-health", "nass-injury"),
    *("polish-bankruptcy", "spambase", "titanic"),
]
SET_ASIDE = [
    *("coupon", "credit-scoring", "electricity", "lending-club", "mammography", "soybean"),
    "splice",
]
LARGE = ["adult", "amazon-employee-access", "electricity", "nass-injury"]
SETS = {"design": DESIGN, "set-aside": SET_ASIDE, "all": DESIGN + SET_ASIDE, "large": LARGE}
_MAX_TEST_ROWS = 8000
# Keeps a nearly perfect table from dominating a geometric mean.
_LOSS_FLOOR = 0.005


def split_table(folder: Path, name: str, max_rows: int, seed: int) -> tuple[Any, Any, Any, Any]:
    X = pd.read_csv(folder / "tables" / f"{name}.csv.gz")
    y = X.pop("class").to_numpy()
    size = min(max_rows, int(0.6 * len(y)))
    X, X_test, y, y_test = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    return X, X_test[:_MAX_TEST_ROWS], y, y_test[:_MAX_TEST_ROWS]


def table_loss(y: Any, proba: Any, classes: Any) -> float:
    """1 - ROC AUC for two classes, and log loss for more."""
    if len(classes) == 2:
        return _LOSS_FLOOR + 1 - roc_auc_score(y == classes[1], proba[:, 1])
    return _LOSS_FLOOR + log_loss(y, proba, labels=classes)


def _text_columns(X: pd.DataFrame) -> list[str]:
    return list(X.select_dtypes(exclude=["number", "bool"]))


def _catboost(X: pd.DataFrame, y: Any, X_test: pd.DataFrame) -> Any:
    from catboost import CatBoostClassifier

    gaps = dict.fromkeys(_text_columns(X), "missing")
    model = CatBoostClassifier(
        cat_features=list(gaps), thread_count=1, verbose=False, allow_writing_files=False
    )
    return model.fit(X.fillna(gaps), y).predict_proba(X_test.fillna(gaps), thread_count=1)


def _lightgbm(X: pd.DataFrame, y: Any, X_test: pd.DataFrame) -> Any:
    from lightgbm import LGBMClassifier

    both = pd.concat([X, X_test]).astype(dict.fromkeys(_text_columns(X), "category"))
    both.columns = [f"x{i}" for i in range(X.shape[1])]
    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(both[: len(X)], y)
    return model.predict_proba(both[len(X) :])


def _autogluon(X: pd.DataFrame, y: Any, X_test: pd.DataFrame) -> Any:
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        metric = "roc_auc" if len(set(y)) == 2 else "log_loss"
        model = TabularPredictor("class", eval_metric=metric, path=folder, verbosity=0)
        model.fit(X.assign(**{"class": y}), num_cpus=1)
        return model.predict_proba(X_test)[list(np.unique(y))].to_numpy()


def _pyeoc(X: pd.DataFrame, y: Any, X_test: pd.DataFrame, **parameters: Any) -> Any:
    from pyeoc import EnsembleClassifier

    return EnsembleClassifier(random_state=0, **parameters).fit(X, y).predict_proba(X_test)


MODELS: dict[str, Callable[..., Any]] = {
    "catboost": _catboost,
    "lightgbm": _lightgbm,
    "autogluon": _autogluon,
    "default": _pyeoc,
    "fast": partial(_pyeoc, effort="fast"),
    "best": partial(_pyeoc, effort="best"),
    "compact": partial(_pyeoc, compact=True),
}


def measure(options: argparse.Namespace, model: str, table: str, seed: int) -> dict[str, Any]:
    path = options.results / f"{model}_{table}_{options.rows}_{seed}.json"
    if model in options.again or not path.exists():
        X, X_test, y, y_test = split_table(options.data_dir, table, options.rows, seed)
        with threadpool_limits(1):
            start = time.process_time()
            proba = MODELS[model](X, y, X_test)
            seconds = time.process_time() - start
        loss = table_loss(y_test, proba, np.unique(y))
        path.write_text(json.dumps({"loss": loss, "seconds": seconds}))
    return {"model": model, "table": table} | json.loads(path.read_text())


def report(results: pd.DataFrame, peer: str) -> None:
    logs = np.log(results.set_index(["table", "model"])).groupby(["table", "model"]).mean()
    means = np.exp(logs).unstack()
    loss, seconds = (means[part].div(means[part][peer], axis=0) for part in ("loss", "seconds"))
    print(pd.concat({"loss ratio": loss, "CPU seconds": means["seconds"]}, axis=1).round(3))
    summary = {
        "loss": np.exp(np.log(loss).mean()),
        "worst": loss.max(),
        "tables won": (loss < 1).sum(),
        "time": np.exp(np.log(seconds).mean()),
    }
    print(f"\nGeometric means of ratios to {peer}, on {len(loss)} tables")
    print(pd.DataFrame(summary).round(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--results", type=Path, default=Path("build/tables"))
    parser.add_argument("--tables", nargs="+", default=["all"], help=f"names, or {list(SETS)}")
    parser.add_argument(
        "--models",
        nargs="+",
        choices=MODELS,
        default=["catboost", "default"],
        help="ratios are to the first",
    )
    parser.add_argument("--again", nargs="+", choices=MODELS, default=[])
    parser.add_argument("--rows", type=int, default=4000, help="40000 for the large tables")
    parser.add_argument("--splits", type=int, default=3)
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    tables = [table for name in options.tables for table in SETS.get(name, [name])]
    results = [
        measure(options, model, table, seed)
        for seed in range(options.splits)
        for table in tables
        for model in options.models
    ]
    with pd.option_context("display.width", 200, "display.max_columns", None):
        report(pd.DataFrame(results), options.models[0])


if __name__ == "__main__":
    main()
