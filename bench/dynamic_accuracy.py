"""The error of dynamic selection beside DESlib's defaults, and beside static selection.

Each set is cut to at most --rows rows, and split into the same stratified folds for everyone.
bench/dynamic.py says how to make DESlib's environment.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from bench.datasets import load
from bench.peers.deslib_process import deslib_process
from pyeoc.dynamic import DynamicEnsembleClassifier
from pyeoc.fusion import FixedRule, MajorityVote
from pyeoc.pools import RandomSubspaceQDC
from pyeoc.selection import GreedySelector

SETS = [
    "glass",
    "ionosphere",
    "isolet-subset",
    "letter",
    "liver",
    "optdigits",
    "pendigits",
    "pima",
    "segmentation-test",
    "vowel",
    "wdbc",
    "wine",
]
METHODS = ["knora_u", "knora_e", "meta_des", "des_p", "knop", "ola"]


def on_one_pool(pool: Any, X: Any, y: Any, queries: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each method's predictions, and those of static fusion, from one fit of the pool."""
    fitted = DynamicEnsembleClassifier(pool, "a_priori", random_state=0).fit(X, y)
    unseen = fitted.competence_set_.probabilities
    assert fitted.region_ is not None
    pool_input = fitted.region_.transform(queries) if pool == "auto" else queries
    outputs = fitted.pool_.predict_members_proba(pool_input)
    for method in METHODS:
        model = DynamicEnsembleClassifier("precomputed", method).fit(X, y, outputs=unseen)
        yield method, model.predict(queries, outputs=outputs)
    yield "vote", MajorityVote().fit(unseen, y).predict(outputs)
    yield "mean", FixedRule("sum").fit(unseen, y).predict(outputs)
    weights = GreedySelector("brier").fit(unseen, y).weights_
    yield "greedy", fitted.classes_[np.einsum("smc,m->sc", outputs, weights).argmax(axis=1)]


def show(title: str, errors: pd.DataFrame) -> None:
    print(f"\n{title}\n\n| Set | {' | '.join(errors)} |\n|---|{'--:|' * errors.shape[1]}")
    for name, row in [*errors.iterrows(), ("Mean", errors.mean())]:
        print(f"| {name} | {' | '.join(f'{error:.1f}' for error in row)} |")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, required=True, help="folder with uci/")
    parser.add_argument("--deslib", type=Path, required=True, help="a Python that has DESlib")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--folds", type=int, default=4)
    options = parser.parse_args()
    pools = {"The default pool": "auto", "A weak pool": RandomSubspaceQDC(50, 2)}
    tables: dict[str, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    with deslib_process(options.deslib) as deslib:
        for name in SETS:
            X, labels = load(name, options.data_dir)
            kept = np.random.RandomState(1).permutation(len(X))[: options.rows]
            X, y = X[kept], np.unique(labels[kept], return_inverse=True)[1]
            for train, test in StratifiedKFold(options.folds).split(X, y):
                parts = X[train], y[train], X[test]
                answers = {title: on_one_pool(pool, *parts) for title, pool in pools.items()}
                theirs = deslib("run_default", METHODS, [part.tolist() for part in parts])
                answers["DESlib's defaults"] = zip(METHODS, theirs, strict=True)
                for title, predictions in answers.items():
                    for method, predicted in predictions:
                        tables[title][method][name] += 100 * (predicted != y[test]).sum() / len(y)
    for title, errors in tables.items():
        show(f"{title}: errors in %", pd.DataFrame(errors))


if __name__ == "__main__":
    main()
