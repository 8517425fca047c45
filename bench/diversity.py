"""Diversity beside NumPy on BLAS."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import Cell, Contest, main
from bench.peers import diversity as numpy_diversity
from bench.pool_shapes import PoolShape
from pyeoc import diversity


def _summary(votes: Any, y: Any, classes: Any) -> list[float]:
    found = diversity.summary(votes, y, classes=classes)
    return [found[name] for name in (*diversity.MEASURES, "oracle")]


CALLS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "All pairs' Q": (partial(diversity.pairwise, measure="q"), numpy_diversity.pairwise_q),
    "Entropy": (partial(diversity.score, measure="entropy"), numpy_diversity.entropy),
    "Compound correlation": (diversity.compound, numpy_diversity.compound_correlation),
    "Summary": (_summary, numpy_diversity.summary),
}

SHAPES = [
    PoolShape(200, 2000, 10, strong=False),
    PoolShape(10_000, 2000, 100),
    PoolShape(1_000_000, 5, 26, strings=True),
    PoolShape(1_000_000, 30, 1000),
]


def prepare(call: str, shape: PoolShape, _: Path | None) -> Contest:
    votes, y, classes = shape.votes()
    ours, theirs = CALLS[call]
    return Contest(partial(ours, votes, y, classes=classes), {"NumPy": partial(theirs, votes, y)})


def prepare_weighted(shape: PoolShape, _: Path | None) -> Contest:
    votes, y, classes = shape.votes()
    weights = np.random.default_rng(0).random(len(y))
    return Contest(
        partial(diversity.pairwise, votes, y, sample_weight=weights, classes=classes),
        {"NumPy": partial(numpy_diversity.weighted_pairwise_q, votes, y, weights)},
        lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-3),
    )


CELLS = [
    Cell(f"{call}, {shape}", partial(prepare, call, shape))
    for call, shape in [
        ("All pairs' Q", PoolShape(100_000, 1000)),
        *((call, shape) for shape in SHAPES for call in CALLS),
    ]
] + [
    Cell(f"All pairs' Q with sample weights, {shape}", partial(prepare_weighted, shape))
    for shape in (
        PoolShape(20_000, 500),
        PoolShape(20_000, 500, 2, strong=False),
        PoolShape(1_000_000, 5, 2),
    )
]

if __name__ == "__main__":
    main(CELLS)
