"""An encoded table, and the folds that members are trained on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._context import FitContext
from pyeoc._types import Floats, Positions
from pyeoc.outputs import Codes
from pyeoc.splitting import make_folds, sample_rows

_SCREENING_ROWS = 4000


@dataclass(frozen=True)
class TrainingTable:
    """Rows as `ColumnEncoder` gives them, with positive weights whose mean is 1.

    `context` and `n_threads` are those of the job that holds the table.
    """

    X: Floats
    n_levels: Positions
    target: Codes
    n_classes: int
    weights: Floats
    groups: NDArray[np.int32]
    context: FitContext = field(default_factory=FitContext)
    n_threads: int = 1

    @property
    def n_rows(self) -> int:
        return len(self.target)

    def sample(self, rows: Positions, max_rows: int, seed: int) -> tuple[Positions, Floats]:
        """At most `max_rows` of these rows, the rare classes included, and their weights."""
        rng = np.random.RandomState(seed)
        kept, weights = sample_rows(self.target[rows], max_rows, rng, self.weights[rows])
        if kept is None:
            return rows, self.weights[rows]
        return rows[kept], np.ones(len(kept)) if weights is None else weights / weights.mean()


@dataclass(frozen=True)
class Fold:
    """Training and test rows, and the columns that the pool reads, or None for all.

    `hidden` marks those of the columns that only other folds chose. This fold sees them as empty,
    since the labels of its test rows took part in choosing them.
    """

    train: Positions
    test: Positions
    seed: int
    columns: Positions | None = None
    hidden: NDArray[np.bool_] | None = None

    def read(self, table: TrainingTable, rows: Positions) -> Floats:
        if self.columns is None:
            return table.X[rows]
        values = table.X[np.ix_(rows, self.columns)]
        values[:, self.hidden] = np.nan
        return values


def split_table(table: TrainingTable, cv: Any, max_columns: int | None, seed: int) -> list[Fold]:
    """Folds that each see at most `max_columns` columns, chosen on their own training rows."""
    splits = make_folds(cv, table.X, table.target, table.groups, seed)
    seeds = np.random.RandomState(seed).randint(2**31 - 1, size=len(splits)).tolist()
    if max_columns is None or table.X.shape[1] <= max_columns:
        return [Fold(*split, seed) for split, seed in zip(splits, seeds, strict=True)]
    chosen = [
        np.argsort(-_relevance(table, train, seed), kind="stable")[:max_columns]
        for train, _ in splits
    ]
    columns = np.unique(chosen)
    return [
        Fold(*split, seed, columns, ~np.isin(columns, own))
        for split, seed, own in zip(splits, seeds, chosen, strict=True)
    ]


def _relevance(table: TrainingTable, rows: Positions, seed: int) -> Floats:
    """The share of each column's variance that lies between the classes."""
    rows, weights = table.sample(rows, _SCREENING_ROWS, seed)
    membership = (table.target[rows] == np.unique(table.target[rows])[:, None]) * weights
    values = table.X[rows]
    gaps = np.isnan(values)
    values[gaps] = 0
    with np.errstate(all="ignore"):
        values -= weights @ values / (weights @ ~gaps if gaps.any() else weights.sum())
        values[gaps] = 0
        between = 1 / membership.sum(axis=1) @ np.square(membership @ values)
        shares = np.nan_to_num(between / (weights @ np.square(values, out=values)))
    # The order of a category's codes means nothing, so it cannot be judged in this way.
    return shares + (table.n_levels > 3)
