"""Dynamic selection beside DESlib: the time to fit and predict, and whether the answers agree.

DESlib 0.3.7 needs scikit-learn below 1.7, so it runs in an environment of its own:

    python -m venv deslib-env && deslib-env/bin/pip install deslib==0.3.7 "scikit-learn<1.7"
    OMP_NUM_THREADS=1 python -m bench.dynamic --data-dir DATA --deslib deslib-env/bin/python
"""

import argparse
import re
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.harness import show_seconds
from bench.peers.deslib_process import deslib_process
from bench.peers.deslib_worker import bagged_trees
from pyeoc.dynamic import METHODS, DynamicEnsembleClassifier, get_method
from pyeoc.dynamic.competence_set import Queries
from pyeoc.pools import EstimatorPool

# Each cell's method, region size, and the fraction of the queries that DESlib can afford.
CELLS: dict[str, tuple[str, int | None, float]] = {
    name: (name, 7, 0.1 if name == "des_knn" else 1) for name in METHODS
}
CELLS["exponential, all rows"] = ("exponential", None, 0.1)
_REPEATED_BELOW_SECONDS = 5
RANKING = ("des_knn", "des_clustering", "des_mi", "mla", "a_posteriori")


def make(trees: list[Any], name: str, k: int | None) -> DynamicEnsembleClassifier:
    method = get_method(name)
    if name == "des_clustering":
        method.set_params(region__random_state=0)
    return DynamicEnsembleClassifier(EstimatorPool.from_fitted(trees), method, k, "raw")


def tied(model: DynamicEnsembleClassifier, name: str, queries: NDArray[Any]) -> NDArray[np.bool_]:
    """Where classes tie in the vote, members at the edge of the choice, or profiles in distance."""
    top = np.sort(model.predict_proba(queries), axis=1)
    ties = np.isclose(top[:, -1], top[:, -2])
    if name in RANKING:
        found = model.explain(queries)
        for i, (competence, chosen) in enumerate(
            zip(found.competence, found.selected, strict=True)
        ):
            ties[i] |= np.isclose(competence[chosen, None], competence[~chosen], 0, 1e-9).any()
    if name in ("knop", "meta_des"):
        profiles = Queries(model.pool_.outputs(queries, "probabilities"), None)
        distances = model.competence_set_.nearest_profiles(profiles, 8 if name == "knop" else 6)[0]
        gaps = np.diff(distances, axis=1)
        # META-DES weighs each place in the list differently, so any tie in it matters.
        ties |= (gaps[:, -1:] if name == "knop" else gaps).min(axis=1) < 1e-9
    return ties


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, required=True, help="folder with digits132.npz")
    parser.add_argument("--deslib", type=Path, required=True, help="a Python that has DESlib")
    parser.add_argument("--only", default="", help="run the cells whose name matches this pattern")
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--leaf-size", type=int, default=1, help="above 1, outputs are soft")
    parser.add_argument("--rows", type=int, default=5000, help="for competence")
    parser.add_argument("--queries", type=int, default=10_000)
    options = parser.parse_args()
    with np.load(options.data_dir / "digits132.npz") as data:
        ends = np.cumsum([1500, options.rows, options.queries])
        X_pool, X, all_queries = np.split(data["X"][: ends[-1]], ends[:-1])
        y_pool, y, truth = np.split(data["y"][: ends[-1]].astype(np.int64), ends[:-1])
    trees = bagged_trees(X_pool, y_pool, options.trees, options.leaf_size)

    print("| Method | Queries | pyeoc | DESlib | Ratio | Accuracy | DESlib's | Rows that differ |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with deslib_process(options.deslib) as deslib:
        features = [part.tolist() for part in (X_pool, X, all_queries)]
        votes = deslib(
            "load", features, [y_pool.tolist(), y.tolist()], options.trees, options.leaf_size
        )
        if votes != [tree.predict(all_queries[:100]).tolist() for tree in trees]:
            raise SystemExit("The two environments grew different trees.")
        for label, (name, k, fraction) in CELLS.items():
            if not re.search(options.only, label):
                continue
            queries = all_queries[: int(fraction * len(all_queries))]
            times = []
            for _ in range(2):
                start = process_time()
                model = make(trees, name, k).fit(X, y)
                ours = model.predict(queries)
                times.append(process_time() - start)
            seconds, theirs = deslib("run", name, len(queries), k)
            differ = np.flatnonzero(ours != theirs)
            if seconds < _REPEATED_BELOW_SECONDS:
                seconds = min(seconds, deslib("run", name, len(queries), k)[0])
            accuracies = [f"{np.mean(p == truth[: len(queries)]):.2%}" for p in (ours, theirs)]
            print(
                f"| `{label}` | {len(queries):,} | {show_seconds(min(times))} "
                f"| {show_seconds(seconds)} | {seconds / min(times):.0f} "
                f"| {' | '.join(accuracies)} | {len(differ)} |",
                flush=True,
            )
            if len(differ) and not (ties := tied(model, name, queries[differ])).all():
                raise SystemExit(f"{label}: rows {differ[~ties]} differ without a tie.")


if __name__ == "__main__":
    main()
