"""How well shrunk forests and boosters score beside the whole model and its first trees."""

import argparse
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier

from pyeoc import shrink

# The method was designed on these tables. The others were set aside.
DEVELOPMENT = {
    *("anneal", "car", "churn", "coupon", "credit-g", "eucalyptus", "kr-vs-kp", "mammography"),
    *("spambase", "splice", "titanic"),
}
FOREST_TREES, KEPT_TREES, ROUNDS = 200, 12, 100


def behind(encoder: Any, model: Any) -> Pipeline:
    texts = make_column_selector(dtype_include="category")
    numbers = SimpleImputer(strategy="median")
    return make_pipeline(make_column_transformer((encoder, texts), remainder=numbers), model)


def ordinal() -> OrdinalEncoder:
    return OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
    )


def forest() -> RandomForestClassifier:
    return RandomForestClassifier(FOREST_TREES, random_state=0)


MODELS: dict[str, Callable[[], Pipeline]] = {
    "forest": lambda: behind(ordinal(), forest()),
    "one-hot-forest": lambda: behind(OneHotEncoder(handle_unknown="ignore"), forest()),
    "lightgbm": lambda: make_pipeline(LGBMClassifier(n_estimators=ROUNDS, n_jobs=1, verbose=-1)),
    "xgboost": lambda: make_pipeline(XGBClassifier(n_estimators=ROUNDS, enable_categorical=True)),
    "histogram": lambda: behind(ordinal(), HistGradientBoostingClassifier(max_iter=ROUNDS)),
    "gradient": lambda: behind(
        ordinal(), GradientBoostingClassifier(n_estimators=ROUNDS, random_state=0)
    ),
}


def brier(probabilities: NDArray[Any], y: NDArray[Any]) -> float:
    return float(np.square(probabilities - np.eye(probabilities.shape[1])[y]).sum(axis=1).mean())


def log_loss(probabilities: NDArray[Any], y: NDArray[Any]) -> float:
    return float(-np.log(np.maximum(probabilities[np.arange(len(y)), y], 1e-15)).mean())


def first_trees(model: Pipeline, X: pd.DataFrame) -> Any:
    """The probabilities of a forest's first trees, or of the first quarter of a booster's."""
    last = model[-1]
    if isinstance(last, LGBMClassifier):
        return last.predict_proba(X, num_iteration=ROUNDS // 4)
    if isinstance(last, XGBClassifier):
        return last.predict_proba(X, iteration_range=(0, ROUNDS // 4))
    rows = model[0].transform(X)
    if isinstance(last, RandomForestClassifier):
        return np.mean([tree.predict_proba(rows) for tree in last.estimators_[:KEPT_TREES]], axis=0)
    return list(last.staged_predict_proba(rows))[ROUNDS // 4 - 1]


def measure(path: Path, model: Pipeline, seed: int) -> dict[str, float]:
    table = pd.read_csv(path)
    y = pd.factorize(table.pop("class"), sort=True)[0]
    X = table.astype(dict.fromkeys(table.select_dtypes(exclude=["number", "bool"]), "category"))
    X.columns = [f"x{position}" for position in range(X.shape[1])]
    size = min(4000, int(0.6 * len(y)))
    X, X_test, y, y_test = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    X_test, y_test = X_test[:8000], y_test[:8000]
    model.fit(X, y)
    is_forest = isinstance(model[-1], RandomForestClassifier)
    trees_per_round = 1 if y.max() == 1 else y.max() + 1
    start = process_time()
    small = shrink(
        model,
        X,
        y,
        max_members=KEPT_TREES if is_forest else ROUNDS * trees_per_round // 4,
        random_state=seed,
    )
    seconds = process_time() - start
    loss = brier if is_forest else log_loss
    whole = loss(model.predict_proba(X_test), y_test)
    return {
        "first trees": loss(first_trees(model, X_test), y_test) / whole,
        "shrunk": loss(small.predict_proba(X_test), y_test) / whole,
        "size": len(pickle.dumps(small)) / len(pickle.dumps(model)),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="folder with tables/*.csv.gz")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--only", default="", help="run the tables whose name matches this pattern")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    paths = {
        path.name.partition(".")[0]: path
        for path in sorted(arguments.data_dir.glob("tables/*.csv.gz"))
    }
    for name in arguments.models:
        results = pd.DataFrame.from_dict(
            {
                table: measure(path, MODELS[name](), arguments.seed)
                for table, path in paths.items()
                if re.search(arguments.only, table)
            },
            orient="index",
        )
        logs = np.log(results)
        results.loc["geometric mean"] = np.exp(logs.mean())
        results.loc["of those set aside"] = np.exp(logs[~logs.index.isin(DEVELOPMENT)].mean())
        results.loc["where the whole beats its first trees"] = np.exp(
            logs[logs["first trees"] > 0].mean()
        )
        print(
            f"\n{name}: loss and size as ratios to the whole model's\n{results.round(3)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
