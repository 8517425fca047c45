"""Blends of predictions made elsewhere, beside the best single model and AutoGluon's ensemble.

    python -m bench.blend --data-dir FOLDER --cache FOLDER [--autogluon PYTHON] [TABLE ...]

Each table's pool is trained once, and its out-of-fold and test predictions are kept in the cache.
`--autogluon` names a Python that has `autogluon.core`, which needs an environment of its own.
"""

import argparse
import subprocess
import warnings
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer

from pyeoc import EnsembleClassifier

_MAX_TRAINING_ROWS, _MAX_TEST_ROWS, _N_FOLDS = 2000, 3000, 4
_LOSS_FLOOR = 0.005
_SCORINGS = ("log_loss", "roc_auc")


def models() -> dict[str, Any]:
    booster: dict[str, Any] = {"verbose": -1, "n_jobs": 1, "random_state": 0, "max_bin": 63}
    return {
        "booster_leafy": LGBMClassifier(n_estimators=60, colsample_bytree=0.5, **booster),
        "booster_shallow": LGBMClassifier(n_estimators=120, num_leaves=4, **booster),
        "booster_random": LGBMClassifier(
            n_estimators=80, num_leaves=15, extra_trees=True, min_child_samples=5, **booster
        ),
        "forest": RandomForestClassifier(50, random_state=0),
        "forest_smooth": RandomForestClassifier(40, min_samples_leaf=5, random_state=1),
        "extra_trees": ExtraTreesClassifier(50, min_samples_leaf=2, random_state=0),
        "logistic_strong": LogisticRegression(C=0.1),
        "logistic_weak": LogisticRegression(C=10),
        "neighbors_5": KNeighborsClassifier(5, weights="distance", algorithm="brute"),
        "neighbors_30": KNeighborsClassifier(30, algorithm="brute"),
    }


def predict_pool(path: Path) -> dict[str, Any]:
    """Out-of-fold predictions, and the mean of the folds' predictions for the test rows."""
    X = pd.read_csv(path)
    labels = X.pop("class")
    X, labels = X[usual := labels.groupby(labels).transform("size") >= 20], labels[usual]
    y, n_train = pd.factorize(labels, sort=True)[0], min(_MAX_TRAINING_ROWS, int(0.6 * len(X)))
    n_test = min(_MAX_TEST_ROWS, len(X) - n_train)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, train_size=n_train, test_size=n_test, stratify=y, random_state=0
    )
    numeric = X.select_dtypes("number").columns
    scaled = make_pipeline(SimpleImputer(strategy="median"), QuantileTransformer(n_quantiles=100))
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=25, sparse_output=False)
    encoder = ColumnTransformer([("numbers", scaled, numeric)], remainder=one_hot)
    train, test = encoder.fit_transform(X_train), encoder.transform(X_test)
    pool = models()
    oof = np.zeros((n_train, len(pool), y.max() + 1))
    tested = np.zeros((n_test, *oof.shape[1:]))
    for fitted, held in StratifiedKFold(_N_FOLDS, shuffle=True, random_state=0).split(
        train, y_train
    ):
        for i, model in enumerate(pool.values()):
            member = clone(model).fit(train[fitted], y_train[fitted])
            oof[held, i] = member.predict_proba(train[held])
            tested[:, i] += member.predict_proba(test) / _N_FOLDS
    return {"names": list(pool), "oof": oof, "y": y_train, "test": tested, "y_test": y_test}


def loss(scoring: str, y: Any, proba: Any) -> float:
    value = log_loss(y, proba) if scoring == "log_loss" else 1 - roc_auc_score(y, proba[:, 1])
    return _LOSS_FLOOR + float(value)


def compare(cached: Path, scoring: str) -> dict[str, float]:
    """Test losses as ratios to that of the model which is best out of fold."""
    pool = np.load(cached)
    oof, y, test, y_test = pool["oof"], pool["y"], pool["test"], pool["y_test"]
    best = np.argmin([loss(scoring, y, member) for member in oof.swapaxes(0, 1)])
    start = process_time()
    blend = EnsembleClassifier("precomputed", scoring=scoring, random_state=0).fit(oof, y)
    seconds, answers = process_time() - start, {"pyeoc": blend.predict_proba(test)}
    if (peer := cached.with_suffix(f".{scoring}.npy")).exists():
        answers["AutoGluon"] = np.einsum("smc,m->sc", test, np.load(peer))
    answers["mean"] = test.mean(axis=1)
    single = loss(scoring, y_test, test[:, best])
    ratios = {name: loss(scoring, y_test, proba) / single for name, proba in answers.items()}
    return ratios | {"pyeoc's seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="(default: every .csv.gz in the folder)")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--autogluon", metavar="PYTHON")
    arguments = parser.parse_args()
    files = {
        path.name.split(".")[0]: path for path in sorted(arguments.data_dir.glob("tables/*.csv.gz"))
    }
    arguments.cache.mkdir(parents=True, exist_ok=True)
    cached = {name: arguments.cache / f"{name}.npz" for name in arguments.tables or files}
    for name, path in cached.items():
        if not path.exists():
            with warnings.catch_warnings(action="ignore"):
                np.savez(path, **predict_pool(files[name]))
    if arguments.autogluon:
        script = Path(__file__).with_name("peers") / "autogluon_blend.py"
        subprocess.run([arguments.autogluon, "-I", script, *cached.values()], check=True)
    for scoring in _SCORINGS:
        rows = {
            name: compare(path, scoring)
            for name, path in cached.items()
            if scoring == "log_loss" or np.load(path)["oof"].shape[2] == 2
        }
        if rows:
            table = pd.DataFrame(rows).T
            summary = {"geometric mean": np.exp(np.log(table).mean()), "worst": table.max()}
            print(
                f"\n{scoring}\n{pd.concat([table, pd.DataFrame(summary).T]).round(3).to_string()}"
            )


if __name__ == "__main__":
    main()
