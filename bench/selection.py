"""The searches beside NumPy on BLAS and, if it is installed, AutoGluon.

A random search need not end where its peer's does. Its result must score the same under the peer's
objective, and be about as good as the peer's.
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics

from bench.harness import Cell, Contest, main
from bench.peers import objectives as numpy_objectives
from bench.peers import selection as peers
from bench.pool_shapes import Array, PoolShape, digit_votes
from pyeoc.selection import ExhaustiveSelector, GeneticSelector, GreedySelector, WeakEnsembleWarning

warnings.simplefilter("ignore", WeakEnsembleWarning)


def draw(objective: str, shape: PoolShape) -> tuple[Array, Array, Array]:
    return (
        shape.votes() if GeneticSelector(objective).input_kind == "votes" else shape.probabilities()
    )


def as_codes(X: Array, y: Array, classes: Array) -> tuple[Array, Array]:
    return (classes.searchsorted(X), classes.searchsorted(y)) if y.dtype.kind == "U" else (X, y)


def loss_of(selector: Any) -> float:
    return selector.objective_value_ * (-1 if selector.objective in ("entropy", "roc_auc") else 1)


def about_as_good(losses: Callable[[], Any], slack: float) -> Callable[[Any, float], bool]:
    def agree(selector: Any, theirs: float) -> bool:
        subset = selector.weights_ / selector.weights_.max()
        ours = losses()(subset[None].astype(np.float32))[0]
        same = np.isclose(loss_of(selector), ours, 1e-3, 1e-5)
        return bool(same and ours <= theirs + slack * abs(theirs) + 1e-5)

    return agree


def paper_search(objective: str, data_dir: Path | None) -> Contest:
    X, y, X_val, y_val = digit_votes(data_dir)
    make = getattr(numpy_objectives, objective)
    return Contest(
        lambda: GeneticSelector(objective, random_state=0).fit(X, y, X_val=X_val, y_val=y_val),
        {"NumPy": lambda: peers.genetic(make(X, y), make(X_val, y_val), 100, 500)},
        about_as_good(partial(make, X_val, y_val), 0.05),
    )


def search(kind: str, objective: str, steps: int, shape: PoolShape, _: Path | None) -> Contest:
    X, y, classes = draw(objective, shape)

    def losses() -> numpy_objectives.Losses:
        return getattr(numpy_objectives, objective)(*as_codes(X, y, classes))

    def theirs() -> float:
        if kind == "Exhaustive":
            return peers.exhaustive(losses(), shape.members, steps)
        if kind == "Pareto":
            return peers.pareto(losses(), shape.members, steps)
        return peers.genetic(losses(), None, shape.members, steps)

    selector: Any = ExhaustiveSelector(objective, min_members=3, classes=classes)
    if kind != "Exhaustive":
        options = {"n_generations": steps, "pareto": kind == "Pareto", "random_state": 0}
        selector = GeneticSelector(objective, classes=classes).set_params(**options)
    slack = 1e-3 if kind == "Exhaustive" else 0.5
    return Contest(partial(selector.fit, X, y), {"NumPy": theirs}, about_as_good(losses, slack))


def greedy(objective: str, n_rounds: int, n_bags: int, shape: PoolShape, _: Path | None) -> Contest:
    X, y, classes = draw(objective, shape)
    selector = GreedySelector(
        objective,
        n_rounds=n_rounds,
        n_bags=n_bags,
        bag_fraction=peers.BAG_FRACTION,
        classes=classes,
        random_state=0,
    )
    sign = -1 if objective == "roc_auc" else 1

    def theirs(gram: bool) -> float:
        return peers.Greedy(objective, *as_codes(X, y, classes), gram).run(n_rounds, n_bags)[0]

    rivals = {"NumPy": partial(theirs, False)}
    if objective == "brier":
        rivals["NumPy, Gram matrix"] = partial(theirs, True)
    return Contest(
        lambda: (sign * selector.fit(X, y).history_["objective"]).min(),
        rivals,
        lambda ours, peer: bool(np.isclose(ours, peer, 1e-3 if n_bags == 1 else 0.05, 1e-5)),
    )


def autogluon(objective: str, shape: PoolShape, _: Path | None) -> Contest:
    X, y, _classes = shape.probabilities()
    return Contest(
        lambda: GreedySelector(objective).fit(X, y).objective_value_,
        {"AutoGluon": partial(peers.autogluon, objective, X, y, 50)},
    )


def metric_search(function: Callable[..., float], _: Path | None) -> Contest:
    """The peer is the usual loop, which calls the function for each candidate."""
    X, y, _classes = METRIC_SHAPE.probabilities()
    selector = GreedySelector(function, n_rounds=20)
    sign = 1 if function is total_cost else -1

    def loop() -> float:
        total, best = np.zeros((len(y), X.shape[2])), np.inf
        for _round in range(selector.n_rounds):
            sums = total + X.swapaxes(0, 1)
            answers = sums if selector.input_kind == "probabilities" else sums.argmax(axis=2)
            losses = [sign * function(y, answer) for answer in answers]
            total, best = sums[np.argmin(losses)], min(best, *losses)
        return sign * best

    return Contest(lambda: selector.fit(X, y).objective_value_, {"scikit-learn": loop})


def total_cost(y_true: Array, y_pred: Array) -> float:
    classes = np.arange(METRIC_SHAPE.classes)
    costs = np.abs(classes[:, None] - classes) ** 2
    return float((metrics.confusion_matrix(y_true, y_pred, labels=classes) * costs).sum())


METRIC_SHAPE = PoolShape(1500, 100, 6, strong=False)
METRICS = {
    "Matthews": metrics.matthews_corrcoef,
    "macro F1": partial(metrics.f1_score, average="macro"),
    "kappa": metrics.cohen_kappa_score,
    "average precision": metrics.average_precision_score,
    "a cost matrix": total_cost,
}
USUAL = PoolShape(10_000, 100)
WIDE, LONG = PoolShape(200, 2000, 10, strong=False), PoolShape(1_000_000, 5, 2, strong=False)

# The number is of generations or, for the exhaustive search, the peer's batch size.
SEARCHES = [
    ("Genetic", "vote_error", 50, WIDE),
    ("Genetic", "vote_error", 3, LONG),
    ("Genetic", "vote_error", 30, PoolShape(10_000, 100, 2, strong=False)),
    ("Genetic", "vote_error", 20, PoolShape(5000, 2000, 2, strong=False)),
    ("Genetic", "vote_error", 10, PoolShape(10_000, 100, 26, strong=False, strings=True)),
    ("Genetic", "vote_error", 5, PoolShape(2000, 50, 1000, strong=False)),
    ("Genetic", "compound_correlation", 100, WIDE),
    ("Genetic", "compound_correlation", 500, PoolShape(1_000_000, 30, 1000)),
    ("Genetic", "q", 500, PoolShape(2000, 400, strings=True)),
    ("Genetic", "entropy", 100, USUAL),
    ("Genetic", "entropy", 100, WIDE),
    ("Genetic", "pcm_error", 30, PoolShape(5000, 30)),
    ("Genetic", "pcm_error", 100, PoolShape(5000, 30, 2, strong=False)),
    ("Genetic", "log_loss", 200, USUAL),
    ("Genetic", "log_loss", 100, WIDE),
    ("Genetic", "brier", 500, USUAL),
    ("Genetic", "error", 30, USUAL),
    ("Genetic", "error", 100, PoolShape(10_000, 100, 2, strong=False)),
    ("Genetic", "error", 30, PoolShape(5000, 100, 26, strong=False)),
    ("Genetic", "error", 30, WIDE),
    ("Genetic", "roc_auc", 20, PoolShape(10_000, 100, 2)),
    ("Genetic", "roc_auc", 5, PoolShape(200, 2000, 2, strong=False)),
    ("Genetic", "entropy", 3, LONG),
    ("Genetic", "log_loss", 3, PoolShape(200_000, 30, 2)),
    ("Genetic", "pcm_error", 10, PoolShape(300, 200, 5, strong=False)),
    ("Pareto", "log_loss", 30, USUAL),
    ("Pareto", "vote_error", 30, USUAL),
    ("Pareto", "compound_correlation", 500, USUAL),
    ("Exhaustive", "vote_error", 512, PoolShape(2000, 14)),
    ("Exhaustive", "vote_error", 16, LONG),
    ("Exhaustive", "compound_correlation", 4096, PoolShape(10_000, 20)),
    ("Exhaustive", "log_loss", 128, PoolShape(2000, 14)),
]
# Rounds and bags.
GREEDY = [
    ("log_loss", 50, 1, WIDE),
    ("log_loss", 50, 1, LONG),
    ("log_loss", 50, 10, PoolShape(5000, 400, 26)),
    ("brier", 50, 1, WIDE),
    ("brier", 50, 1, LONG),
    ("brier", 50, 1, PoolShape(1000, 30, 1000, strong=False)),
    ("brier", 20, 12, PoolShape(4000, 300)),
    ("brier", 100, 20, PoolShape(5000, 400, 26)),
    ("error", 50, 1, USUAL),
    ("error", 50, 1, PoolShape(1000, 30, 1000, strong=False)),
    ("error", 50, 1, LONG),
    ("roc_auc", 20, 1, PoolShape(10_000, 100, 2, strong=False)),
    ("roc_auc", 10, 1, PoolShape(5000, 30, 26)),
    ("roc_auc", 5, 1, LONG),
    ("roc_auc", 3, 1, PoolShape(2000, 10, 1000, strong=False)),
    ("error", 50, 1, WIDE),
    ("vote_error", 50, 1, LONG),
    ("vote_error", 50, 1, PoolShape(10_000, 100, 1000, strong=False, strings=True)),
]

CELLS = [
    *(
        Cell(f"Paper's search with archive, {name}", partial(paper_search, name), needs_data=True)
        for name in ("vote_error", "compound_correlation")
    ),
    *(
        Cell(
            f"{kind}, {name}, {'' if kind == 'Exhaustive' else f'{steps} generations, '}{shape}",
            partial(search, kind, name, steps, shape),
        )
        for kind, name, steps, shape in SEARCHES
    ),
    *(
        Cell(
            f"Greedy, {name}, {rounds} rounds{f' × {bags} bags' if bags > 1 else ''}, {shape}",
            partial(greedy, name, rounds, bags, shape),
        )
        for name, rounds, bags, shape in GREEDY
    ),
    *(
        Cell(f"Greedy, {name}, 20 rounds, {METRIC_SHAPE}", partial(metric_search, function))
        for name, function in METRICS.items()
    ),
]
if find_spec("autogluon"):
    _SHAPE = PoolShape(5000, 30, 26)
    CELLS.append(
        Cell(f"AutoGluon, log_loss, 50 rounds, {_SHAPE}", partial(autogluon, "log_loss", _SHAPE))
    )

if __name__ == "__main__":
    main(CELLS)
