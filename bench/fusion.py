"""Every fusion rule beside vectorised NumPy: on the paper's workload, then on a grid of shapes.

A trained rule is timed on fit and predict, and an untrained one on predict.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from bench.harness import Cell, Contest, main, nearly_same_answer
from bench.peers import fusion as peers
from pyeoc import fusion
from pyeoc.pools import RandomSubspaceKNN

Array = NDArray[Any]
Peer = Callable[[Array, Array, Array, int], Array]


@dataclass(frozen=True)
class Problem:
    outputs: Array
    y: Array
    queries: Array
    classes: Array


@dataclass(frozen=True)
class Shape:
    """`rows` are fitted, and as many predicted."""

    rows: int
    members: int
    classes: int
    strong: bool = True
    strings: bool = False

    def __str__(self) -> str:
        size = f"{self.rows:,} × {self.members:,} × {self.classes:,}"
        return f"{size}, {'strong' if self.strong else 'weak'}{', strings' * self.strings}"


def draw_votes(shape: Shape) -> tuple[Array, Array]:
    """Strong members are right nine times in ten, and weak ones a little more often than chance."""
    rng = np.random.default_rng(0)
    size = 2 * shape.rows, shape.members
    y = np.tile(rng.permutation(shape.rows) % shape.classes, 2)
    informed = rng.beta(2.5, 0.35, (size[0], 1)) if shape.strong else 0.2
    guesses = rng.integers(shape.classes, size=size)
    return np.where(rng.random(size, np.float32) < informed, y[:, None], guesses), y


@lru_cache(1)
def synthetic(shape: Shape, probabilities: bool) -> Problem:
    outputs, y = draw_votes(shape)
    classes = np.arange(shape.classes)
    if shape.strings:
        classes = np.array([f"c{code:03}" for code in classes])
    if probabilities:
        scores = np.random.default_rng(1).random((*outputs.shape, shape.classes))
        np.put_along_axis(scores, outputs[:, :, None], 2, axis=2)
        scores /= np.einsum("smc->sm", scores)[:, :, None]
        outputs = scores
    elif shape.strings:
        outputs = classes[outputs]
    return Problem(outputs[: shape.rows], classes[y[: shape.rows]], outputs[shape.rows :], classes)


@cache
def digits(data_dir: Path) -> tuple[Problem, Array]:
    """The votes of the paper's pool on the rows that train the fusion, and on the test rows."""
    with np.load(data_dir / "digits132.npz") as data:
        X, y = data["X"], data["y"].astype(np.intp)
    pool = RandomSubspaceKNN(n_estimators=100, max_features=32, n_neighbors=1, random_state=0)
    votes = pool.fit(X[:5000], y[:5000]).predict_members(X[15_000:])
    return Problem(votes[:10_000], y[15_000:25_000], votes[10_000:], np.arange(10)), y[25_000:]


def contest(rule: fusion.FusionRule, peer: Peer, problem: Problem) -> Contest:
    model, classes = clone(rule), problem.classes
    if not rule.trainable:
        model.fit(problem.outputs, problem.y)

    def ours() -> Array:
        if rule.trainable:
            model.fit(problem.outputs, problem.y)
        return model.predict(problem.queries)

    def codes(labels: Array) -> Array:
        return classes.searchsorted(labels) if labels.dtype.kind == "U" else labels

    def theirs() -> Array:
        training = problem.outputs, problem.y
        outputs, y = map(codes, training) if rule.trainable else training
        found = peer(outputs, y, codes(problem.queries), len(classes))
        return classes[found] if classes.dtype.kind == "U" else found

    # Peers break ties by their rounding, and two solvers stop at slightly different points.
    if isinstance(rule, fusion.Stacking):
        return Contest(ours, {"scikit-learn": theirs}, nearly_same_answer(0.03))
    return Contest(ours, {"NumPy": theirs}, nearly_same_answer(0.01))


def pairwise(rule: str, order: int = 2) -> tuple[fusion.FusionRule, Peer]:
    peer = partial(peers.pairwise_confusion, rule=rule, order=order)
    return fusion.PairwiseConfusion(rule, order), peer


def fixed(rule: str) -> tuple[fusion.FusionRule, Peer]:
    return fusion.FixedRule(rule), lambda _, y, queries, n: peers.fixed_rule(queries, rule)


RULES: dict[str, tuple[fusion.FusionRule, Peer]] = {
    "vote": (fusion.MajorityVote(), lambda _, y, queries, n: peers.majority_vote(queries, n)),
    "naive Bayes": (fusion.NaiveBayes(), peers.naive_bayes),
    "BKS": (fusion.BehaviorKnowledgeSpace(), peers.behavior_knowledge_space),
    "Wernecke": (fusion.Wernecke(), partial(peers.behavior_knowledge_space, cautious=True)),
    "PCM majority": pairwise("majority"),
    "PCM sum": pairwise("sum"),
    "PCM third order": pairwise("majority", 3),
    "naive Bayes on pairs": (
        fusion.PairFusion(fusion.NaiveBayes()),
        partial(peers.pair_fusion, rule="naive Bayes"),
    ),
    "templates on pairs": (
        fusion.PairFusion(fusion.DecisionTemplates()),
        partial(peers.pair_fusion, rule="templates"),
    ),
    **{
        f"{rule} on pairs": (
            fusion.PairFusion(fusion.FixedRule(rule)),
            partial(peers.fixed_rule_on_pairs, rule=rule),
        )
        for rule in ("product", "maximum")
    },
    "stacking": (fusion.Stacking(), peers.stacking),
    "templates": (fusion.DecisionTemplates(), peers.decision_templates),
    **{rule: fixed(rule) for rule in ("sum", "product", "minimum", "maximum", "median")},
}

SINGLES = ["vote", "naive Bayes", "BKS", "Wernecke"]
PAIRS = ["PCM majority", "PCM sum"]
ON_PAIRS = ["naive Bayes on pairs", "templates on pairs", "product on pairs", "maximum on pairs"]
THIRD = ["PCM third order"]
ON_PROBABILITIES = ["sum", "product", "minimum", "median", "templates"]

# A call that takes under 10 ms on both sides has no cell, unless it predicts one row.
VOTE_GRID = {
    Shape(200, 2000, 10, strong=False): ["stacking"],
    Shape(200, 2000, 2): ["PCM majority"],
    Shape(200, 200, 10, strong=False): PAIRS,
    Shape(10_000, 30, 10, strong=False, strings=True): [*PAIRS, *THIRD, *ON_PAIRS, "stacking"],
    Shape(3000, 2000, 2, strong=False): [*SINGLES, "stacking"],
    Shape(20_000, 30, 26): PAIRS,
    Shape(200_000, 12, 10, strong=False): [*SINGLES, *PAIRS],
    Shape(1_000_000, 5, 2): [
        "naive Bayes",
        "BKS",
        "Wernecke",
        *PAIRS,
        *THIRD,
        *ON_PAIRS,
        "stacking",
    ],
    Shape(20_000, 10, 1000): ["naive Bayes", *PAIRS, *THIRD],
}
PROBABILITY_GRID = {
    Shape(10_000, 30, 10, strong=False, strings=True): ["product", "median", "stacking"],
    Shape(1_000_000, 5, 2): ON_PROBABILITIES,
    Shape(2000, 5, 1000): ["product", "median", "templates"],
}


def on_digits(name: str, data_dir: Path | None) -> Contest:
    assert data_dir is not None
    return contest(*RULES[name], digits(data_dir)[0])


def on_shape(name: str, shape: Shape, probabilities: bool, _: Path | None) -> Contest:
    return contest(*RULES[name], synthetic(shape, probabilities))


def one_row(name: str, _: Path | None) -> Contest:
    problem = synthetic(Shape(200, 100, 10), name != "vote")
    return contest(*RULES[name], replace(problem, queries=problem.queries[:1]))


def by_text_ids(_: Path | None) -> Contest:
    rng = np.random.default_rng(0)
    y = pd.Series(rng.integers(2, size=100_000), [f"id{i}" for i in range(100_000)])
    columns = {f"m{m}": (0.2 * y + 0.8 * rng.random(len(y))).sample(frac=1) for m in range(10)}
    rule = fusion.FixedRule().fit(columns, y)
    return Contest(
        lambda: rule.predict(columns),
        {"pandas": lambda: (pd.concat(columns, axis=1).mean(axis=1) > 0.5).astype(int)},
    )


def cells() -> Iterator[Cell]:
    for name in [*SINGLES, *PAIRS, *ON_PAIRS, "stacking"]:
        yield Cell(f"{name}: digits132", partial(on_digits, name), needs_data=True)
    for name in "vote", "sum":
        yield Cell(f"{name}: one row of 100 members", partial(one_row, name))
    yield Cell("sum: 10 Series of 100,000 rows, matched by text ids", by_text_ids)
    for kind, grid in [("votes", VOTE_GRID), ("probabilities", PROBABILITY_GRID)]:
        for shape, names in grid.items():
            for name in names:
                prepare = partial(on_shape, name, shape, kind == "probabilities")
                yield Cell(f"{name}: {kind}, {shape}", prepare)


CELLS = list(cells())

if __name__ == "__main__":
    main(CELLS)
