"""Runs DESlib for bench/dynamic.py, in an environment with scikit-learn below 1.7.

It reads pickled calls from its input and writes their results to its output. Only lists and
numbers cross, since the two environments' libraries differ.
"""

import pickle
import sys
import warnings
from importlib import import_module
from time import process_time
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

CLASSES = {
    "knora_e": "des.KNORAE",
    "knora_u": "des.KNORAU",
    "knop": "des.KNOP",
    "meta_des": "des.METADES",
    "des_p": "des.DESP",
    "des_knn": "des.DESKNN",
    "des_clustering": "des.DESClustering",
    "des_mi": "des.DESMI",
    "rrc": "des.probabilistic.RRC",
    "des_kl": "des.probabilistic.DESKL",
    "exponential": "des.probabilistic.Exponential",
    "logarithmic": "des.probabilistic.Logarithmic",
    "minimum_difference": "des.probabilistic.MinimumDifference",
    "ola": "dcs.OLA",
    "lca": "dcs.LCA",
    "mla": "dcs.MLA",
    "mcb": "dcs.MCB",
    "rank": "dcs.Rank",
    "a_priori": "dcs.APriori",
    "a_posteriori": "dcs.APosteriori",
}


def bagged_trees(X: Any, y: Any, n_trees: int, leaf_size: int) -> list[Any]:
    """The same trees in both environments, which BaggingClassifier does not promise."""
    samples = np.random.RandomState(0).randint(len(y), size=(n_trees, len(y)))
    return [
        DecisionTreeClassifier(min_samples_leaf=leaf_size, random_state=seed).fit(X[rows], y[rows])
        for seed, rows in enumerate(samples)
    ]


def make(method: str, **parameters: Any) -> Any:
    module, name = CLASSES[method].rsplit(".", 1)
    return getattr(import_module(f"deslib.{module}"), name)(n_jobs=1, random_state=0, **parameters)


class Worker:
    def load(
        self, features: list[Any], labels: list[Any], n_trees: int, leaf_size: int
    ) -> list[Any]:
        """Grow the trees, and return their votes on the first queries."""
        X_pool, self.X, self.queries = (np.array(part, np.float32) for part in features)
        y_pool, self.y = map(np.array, labels)
        self.trees = bagged_trees(X_pool, y_pool, n_trees, leaf_size)
        return [tree.predict(self.queries[:100]).tolist() for tree in self.trees]

    def run(self, method: str, n_queries: int, k: int | None) -> tuple[float, list[Any]]:
        """The seconds to fit and predict, and the predictions."""
        model = make(method, pool_classifiers=self.trees)
        if method != "des_clustering":
            model.set_params(k=k)
        if CLASSES[method].startswith("dcs"):
            # Three of these would otherwise draw at random among the nearly best members.
            model.set_params(selection_method="best")
        # With all rows as the region, DESlib holds queries x rows x members numbers at once.
        batches = np.array_split(self.queries[:n_queries], 1 if k else n_queries // 50)
        start = process_time()
        model.fit(self.X, self.y)
        labels = np.concatenate([model.predict(batch) for batch in batches])
        return process_time() - start, labels.tolist()

    def run_default(self, methods: list[str], parts: list[Any]) -> list[Any]:
        """Each method's predictions when DESlib splits the rows and grows the pool itself."""
        X, y, queries = map(np.array, parts)
        first = make(methods[0]).fit(X, y)
        # Every method would make this same split and pool, from the same seed.
        pool, held_out = (
            first.pool_classifiers_,
            (first.DSEL_data_, first.classes_[first.DSEL_target_]),
        )
        others = [make(method, pool_classifiers=pool).fit(*held_out) for method in methods[1:]]
        return [model.predict(queries).tolist() for model in (first, *others)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    worker = Worker()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        name, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(worker, name)(*arguments), sys.stdout.buffer)
        sys.stdout.flush()
