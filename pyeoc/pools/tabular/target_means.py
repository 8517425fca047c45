"""Categories, and pairs of them, as the class frequencies of their levels."""

from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._saved import saved_as
from pyeoc._types import Floats, Positions
from pyeoc.pools.tabular.table import TrainingTable

# The weight, in rows, of the prior that a level is like all the rows.
_PRIOR_ROWS = 5.0
_INNER_FOLDS = 12
_MAX_CLASSES = 6
_MAX_DISTINCT_SHARE = 0.9
_MAX_FEATURES = 150
# Above this many combinations, how often a level occurs is a feature too.
_MANY_LEVELS = 30


@dataclass(frozen=True, eq=False)
class TargetMeans:
    """For each term, a category or a pair of them, how far each class's share is from the prior.

    Attributes
    ----------
    first, second : each term's two columns. A single category is paired with itself.
    strides, offsets : a row's key for a term is offset + first code * stride + second code.
    counted : the terms that also give their level's count.
    classes : the codes of the classes whose shares are given.
    keys : the keys that training saw, ascending.
    values : for each key, the shares and then the count. A last row of zeros serves all others.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    first: Positions
    second: Positions
    strides: Floats
    offsets: Floats
    counted: Positions
    classes: Positions
    keys: Floats
    values: NDArray[np.float32]

    @classmethod
    def plan(cls, X: Floats, n_levels: Positions, class_sizes: NDArray[Any], n_pairs: int) -> Self:
        """The terms, with nothing learnt yet. Pairs of large categories come first."""
        by_size = np.argsort(-n_levels, kind="stable")[: np.count_nonzero(n_levels)].tolist()
        singles = [(column, column) for column in by_size if n_levels[column] > 2][:_MAX_FEATURES]
        pairs = sorted(combinations(by_size[: n_pairs + 1], 2), key=lambda p: -n_levels[p[1]])
        useful = islice((pair for pair in pairs if _repeats(X, n_levels, pair)), n_pairs)
        first, second = np.array([*singles, *useful], np.intp).reshape(-1, 2).T.copy()
        strides = np.where(first == second, 0, n_levels[second]).astype(np.float64)
        sizes = np.maximum(n_levels[first] * strides, n_levels[second])
        n_shown = np.clip(_MAX_FEATURES // max(len(first), 1), 1, _MAX_CLASSES)
        binary = len(class_sizes) == 2
        classes = np.array([1]) if binary else np.argsort(-class_sizes, kind="stable")[:n_shown]
        nothing = np.zeros((1, len(classes) + 1), np.float32)
        counted = np.flatnonzero(sizes > _MANY_LEVELS)
        return cls(
            first, second, strides, sizes.cumsum() - sizes, counted, classes, np.empty(0), nothing
        )

    @property
    def width(self) -> int:
        return len(self.first) * len(self.classes) + len(self.counted)

    def transform(self, X: Floats) -> NDArray[np.float32]:
        """Each term's shares, and then the counts."""
        keys = self.offsets + X.take(self.first, 1) * self.strides + X.take(self.second, 1)
        found = self.keys.searchsorted(keys)
        if len(self.keys):
            found[self.keys.take(found, mode="clip") != keys] = len(self.keys)
        return self._as_features(self.values.take(found, axis=0))

    def learn(
        self, X: Floats, table: TrainingTable, rows: Positions, seed: int
    ) -> tuple[Self, NDArray[np.float32]]:
        """The means of `X`, which holds these rows of the table.

        Also those rows' own features. Each comes from the other inner folds, so that
        no row's label, nor its group's, is in its features.
        """
        weights = table.weights[rows]
        shares = table.target[rows] == self.classes[:, None]
        parts = np.vstack([(shares - np.average(shares, 1, weights)[:, None]) * weights, weights])
        by_group = np.random.RandomState(seed).randint(_INNER_FOLDS, size=table.n_rows)
        inner = by_group[table.groups[rows]]
        own = np.zeros((len(self.first), len(parts), len(X)), np.float32)
        columns = {column: X[:, column].copy() for column in {*self.first, *self.second}}
        keys, values = [np.empty(0)], []
        for term, (first, second) in enumerate(zip(self.first, self.second, strict=True)):
            seen, levels = _factorize(columns[first] * self.strides[term] + columns[second])
            known = parts * (levels < len(seen))
            totals = np.array([np.bincount(levels, part, len(seen) + 1) for part in known])
            keys.append(self.offsets[term] + seen)
            values.append(np.vstack([_smoothed(totals), totals[-1]]).T[:-1])
            cells = levels * _INNER_FOLDS + inner
            whole = totals.take(levels, axis=1)
            others = whole - [np.bincount(cells, part)[cells] for part in known]
            own[term, :-1] = _smoothed(others)
            # A new row finds the whole count, so a training row must find all but itself.
            own[term, -1] = whole[-1] - known[-1]
        stacked = np.concatenate([*values, self.values[-1:]], dtype=np.float32)
        learnt = replace(self, keys=np.concatenate(keys), values=stacked)
        return learnt, self._as_features(own.transpose(2, 0, 1))

    def _as_features(self, found: NDArray[np.float32]) -> NDArray[np.float32]:
        shares = found[:, :, :-1].reshape(len(found), len(self.first) * len(self.classes))
        return np.concatenate([shares, found[:, self.counted, -1]], axis=1)


def _factorize(keys: Floats) -> tuple[Floats, Positions]:
    """The distinct keys, ascending, and each key's place among them. NaN comes after them."""
    known = ~np.isnan(keys)
    highest = keys.max(initial=0, where=known)
    if highest > 8 * len(keys):
        seen, places = np.unique(keys, return_inverse=True)
        return seen[~np.isnan(seen)], places
    whole = np.where(known, keys, highest + 1).astype(np.intp)
    present = np.bincount(whole, minlength=int(highest) + 2) > 0
    return np.flatnonzero(present[:-1]).astype(np.float64), (present.cumsum() - 1)[whole]


def _smoothed(sums: NDArray[Any]) -> Floats:
    """Each class's excess over the prior, from its summed excess and, last, the summed weight."""
    return sums[:-1] / (sums[-1] + _PRIOR_ROWS)


def _repeats(X: Floats, n_levels: Positions, pair: tuple[int, int]) -> bool:
    """Whether the pair's combinations recur enough to have class frequencies."""
    first, second = pair
    if n_levels[first] * n_levels[second] <= len(X):
        return True
    keys = X[:, first] * n_levels[second] + X[:, second]
    return len(np.unique(keys)) <= _MAX_DISTINCT_SHARE * len(X)
