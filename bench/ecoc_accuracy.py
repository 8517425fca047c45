"""Test error and time of ECOCClassifier beside scikit-learn's OutputCodeClassifier.

python -m bench.ecoc_accuracy --data-dir DIR
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OutputCodeClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from pyeoc import ECOCClassifier

SETS = (
    "wine",
    "glass",
    "segmentation-test",
    "vowel",
    "pendigits",
    "optdigits",
    "letter",
    "isolet-subset",
)
LEARNERS: dict[str, Callable[[int], Any]] = {
    "logistic": lambda seed: LogisticRegression(max_iter=1000),
    "trees": lambda seed: DecisionTreeClassifier(random_state=seed),
}
MOST_TRAINING_ROWS = 3000
# Small sets are cheap and noisy, so they get more splits.
SMALL_SET_ROWS, SMALL_SET_FACTOR = 1000, 3


def contestants(learner: Any, n_classes: int, seed: int) -> dict[str, Any]:
    same_size = int(1.5 * n_classes) / n_classes
    return {
        "scikit-learn": OutputCodeClassifier(learner, code_size=1.5, random_state=seed),
        "designed": ECOCClassifier(learner, "designed", same_size, "likelihood", random_state=seed),
        "defaults": ECOCClassifier(learner, random_state=seed),
    }


def run_split(table: pd.DataFrame, learner: str, seed: int) -> dict[str, Any]:
    X, y = table.drop(columns="class").to_numpy(float), table["class"].to_numpy()
    size = min(len(y) // 2, MOST_TRAINING_ROWS)
    X, X_test, y, y_test = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    scaler = StandardScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    models = contestants(LEARNERS[learner](seed), len(np.unique(y)), seed)
    errors, seconds = {}, {}
    for name, model in models.items():
        start = process_time()
        model.fit(X, y)
        seconds[name] = process_time() - start
        errors[name] = 1 - model.score(X_test, y_test)
    chosen = models["defaults"]
    time = seconds["defaults"] / seconds["scikit-learn"]
    return errors | {"time": time, "chosen": f"{chosen.code_name_}, {chosen.decoder_name_}"}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, required=True, help="folder with uci/")
    parser.add_argument("--seeds", type=int, default=3, help="splits of each large set")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--learners", nargs="+", default=list(LEARNERS), choices=LEARNERS)
    arguments = parser.parse_args()
    print("| Set | Learner | scikit-learn | Designed | Defaults | Time ratio | Usual choice |")
    print("|---|---|--:|--:|--:|--:|---|")
    means = {}
    for name in arguments.sets:
        table = pd.read_csv(arguments.data_dir / "uci" / f"{name}.csv")
        seeds = range(arguments.seeds * (SMALL_SET_FACTOR if len(table) < SMALL_SET_ROWS else 1))
        for learner in arguments.learners:
            runs = pd.DataFrame([run_split(table, learner, seed) for seed in seeds])
            chosen, time = runs.pop("chosen").mode()[0], runs.pop("time").median()
            means[name, learner] = runs.mean()
            cells = " | ".join(f"{100 * error:.1f}" for error in runs.mean())
            print(f"| {name} | {learner} | {cells} | {time:.1f} | {chosen} |", flush=True)
    print()
    for learners in [*([learner] for learner in arguments.learners), arguments.learners]:
        rows = [errors for (_, learner), errors in means.items() if learner in learners]
        for name in ("designed", "defaults"):
            ratio = geometric_mean(errors[name] / errors["scikit-learn"] for errors in rows)
            print(f"{' and '.join(learners)}, {name}: {ratio:.3f} of scikit-learn's error")


if __name__ == "__main__":
    main()
