"""Diversity beside NumPy on BLAS."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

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
    PoolShape(200, 5, 2),
    PoolShape(200, 2000, 10, strong=False),
    PoolShape(10_000, 100, 10),
    PoolShape(10_000, 100, 1000, strong=False, strings=True),
    PoolShape(10_000, 2000, 100),
    PoolShape(1_000_000, 5, 2, strong=False),
    PoolShape(1_000_000, 5, 26, strings=True),
    PoolShape(1_000_000, 30, 1000),
]


def prepare(call: str, shape: PoolShape, _: Path | None) -> Contest:
    votes, y, classes = shape.votes()
    ours, theirs = CALLS[call]
    return Contest(partial(ours, votes, y, classes=classes), {"NumPy": partial(theirs, votes, y)})


CELLS = [
    Cell(f"{call}, {shape}", partial(prepare, call, shape))
    for call, shape in [
        ("All pairs' Q", PoolShape(100_000, 1000)),
        *((call, shape) for shape in SHAPES for call in CALLS),
    ]
]

if __name__ == "__main__":
    main(CELLS)
