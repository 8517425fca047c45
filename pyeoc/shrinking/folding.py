"""Rewriting trees so that they split the columns of X, in place of features made from them.

A split on a scaled or imputed number becomes a split on the number. One on an encoded category
becomes a set of levels. The encoders and scalers are then no longer needed.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._types import Floats, Positions
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder, NumberEncoding
from pyeoc.preprocessing.categories import GAP, count_levels
from pyeoc.preprocessing.number_text import plain_number
from pyeoc.preprocessing.survey import find_text
from pyeoc.preprocessing.tables import Column, Table, as_table
from pyeoc.shrinking.imported import Rows
from pyeoc.shrinking.probing import Probe
from pyeoc.trees import AdditiveTrees
from pyeoc.trees.lightgbm_text import ZERO_MAGNITUDE

# A feature still counts as increasing if rounding sets it back by this fraction of its size.
_ROUNDING = 1e-6


class UnfoldableError(ValueError):
    """A feature is neither a table of levels nor an increasing function of a number."""


class Splits:
    """The splits of `trees`, while they are rewritten."""

    def __init__(self, trees: AdditiveTrees) -> None:
        self._trees = trees
        self._level_starts = np.append(0, np.cumsum(trees.level_counts, dtype=np.intp))
        self._thresholds, self._children = trees.thresholds.copy(), trees.children.copy()
        self._missing_left = trees.missing_left.copy()
        self._zero_missing = trees.zero_missing.copy()
        self._sets: dict[int, Positions] = {}
        order = np.argsort(trees.features, kind="stable")
        features, starts = np.unique(trees.features[order], return_index=True)
        self.by_feature = dict(zip(features.tolist(), np.split(order, starts)[1:], strict=True))

    def is_categorical(self, feature: int) -> bool:
        return bool(self._trees.level_counts[self.by_feature[feature]].any())

    def move_to_numbers(self, feature: int, numbers: Floats, values: Floats, at_gap: float) -> None:
        """`values` has the feature at each of the sorted `numbers`, and never decreases."""
        splits = self.by_feature[feature]
        self._missing_left[splits] = self._goes_left(splits, np.array(at_gap))
        if not np.array_equal(numbers, values):
            self._thresholds[splits] = _inverse(numbers, values, self._thresholds[splits])
            self._zero_missing[splits] &= (values[numbers == 0] == 0).all()

    def move_to_codes(self, feature: int, values: Floats) -> None:
        """`values` has the feature at each level, and last at an unseen one."""
        for splits in self._equal_splits(self.by_feature[feature]):
            left = self._goes_left(splits[0], values)
            # If the levels change sides only once, a threshold divides them, with the first level
            # on the left. Otherwise the split lists the levels of its smaller side.
            is_run = np.count_nonzero(np.diff(left[:-1])) <= 1
            if (not left[0]) if is_run else (left[:-1].mean() > 0.5):
                left, self._children[splits] = ~left, self._children[splits, ::-1]
            self._missing_left[splits], self._zero_missing[splits] = left[-1], False
            self._thresholds[splits] = np.count_nonzero(left[:-1]) - 0.5
            if not is_run:
                self._sets |= dict.fromkeys(splits.tolist(), np.flatnonzero(left[:-1]))

    def rebuilt(self, columns: Positions, n_columns: int) -> AdditiveTrees:
        """The rewritten trees. `columns` has the new number of each feature."""
        sets = dict(sorted(self._sets.items()))
        level_counts = np.zeros(len(self._thresholds), np.intp)
        level_counts[list(sets)] = [len(levels) for levels in sets.values()]
        _core.require_memory(24.0 * level_counts.sum(), "The trees' sets of levels")
        return replace(
            self._trees,
            n_features=n_columns,
            features=columns[self._trees.features],
            thresholds=self._thresholds,
            children=self._children,
            missing_left=self._missing_left,
            zero_missing=self._zero_missing,
            level_counts=level_counts,
            levels=np.concatenate([np.empty(0, np.intp), *sets.values()]),
        )

    def _equal_splits(self, splits: Positions) -> list[Positions]:
        """The splits of one feature, in groups that are known to divide rows alike."""
        trees = self._trees
        own_set = np.where(trees.level_counts[splits] > 0, splits, -1)
        parts = trees.thresholds[splits], trees.missing_left[splits], trees.zero_missing[splits]
        rules = np.array([*parts, own_set])
        order = np.lexsort(rules)
        changes = (rules[:, order[1:]] != rules[:, order[:-1]]).any(axis=0)
        return np.split(splits[order], np.flatnonzero(changes) + 1)

    def _goes_left(self, splits: Any, values: Floats) -> NDArray[np.bool_]:
        """The original rule, of one split for many values or of numeric splits for one value."""
        trees = self._trees
        if trees.level_counts[splits].any():
            levels = trees.levels[self._level_starts[splits] : self._level_starts[splits + 1]]
            left = np.isin(np.trunc(values), levels)
        else:
            left = values <= trees.thresholds[splits]
        is_zero = np.abs(values) <= ZERO_MAGNITUDE
        is_missing = np.isnan(values) | (trees.zero_missing[splits] & is_zero)
        return np.where(is_missing, trees.missing_left[splits], left)


def fold(
    trees: AdditiveTrees, read: Callable[[Rows], Any], X: Rows
) -> tuple[ColumnEncoder, AdditiveTrees]:
    """An encoder of X, and trees that give on its output what `trees` give on `read(X)`.

    Each feature that `read` makes must depend on one column, as `is_columnwise` describes.
    """
    table, splits = as_table(X), Splits(trees)
    probe = Probe(read, X, splits.by_feature)
    encodings: dict[int, Any] = {}
    for column, features in probe.features_by_column.items():
        if column < 0:
            # X may be only some of the training rows, and a feature constant on these.
            for feature in features:
                splits.move_to_codes(feature, probe.feature(feature)[[0, 0]])
        elif not _fold_numbers(splits, probe, features, _as_numbers(table, column)):
            encodings[column] = _fold_category(splits, probe, features, table.column(column))
        elif not table.is_numeric[column]:
            encodings[column] = NumberEncoding(allows_strays=True)

    unused = [i for i in np.flatnonzero(~table.is_numeric).tolist() if i not in encodings]
    encoder = encoder_of(table, encodings, unused)
    places = np.searchsorted(encoder.sources_, probe.sources)
    return encoder, splits.rebuilt(places, len(encoder.sources_))


def encoder_of(table: Table, encodings: dict[int, Any], unused: list[int]) -> ColumnEncoder:
    """The encoder that reads the table's other columns as plain numbers."""
    left_out = dict.fromkeys(unused, "unused")
    texts = find_text(table, encodings, left_out)
    return ColumnEncoder.from_encodings(
        table.shape[1], table.labels, encodings, left_out, text_columns=texts, keeps_infinity=True
    )


def _as_numbers(table: Table, column: int) -> Floats | None:
    """The column's values, if all are numbers or gaps."""
    if table.is_numeric[column]:
        return table.numbers(np.array([column]))[:, 0]
    cells = table.column(column)
    if all(level == GAP or plain_number(level) is not None for level in count_levels(cells)):
        return NumberEncoding().encode(cells)[:, 0]
    return None


def _fold_numbers(
    splits: Splits, probe: Probe, features: list[int], numbers: Floats | None
) -> bool:
    """Rewrites the splits if all the column's features increase with it. Returns whether so."""
    if numbers is None or np.isnan(numbers).all() or any(map(splits.is_categorical, features)):
        return False
    distinct, rows = np.unique(numbers, return_index=True)
    distinct, rows = distinct[~np.isnan(distinct)], rows[~np.isnan(distinct)]
    curves = []
    for feature in features:
        values = probe.feature(feature)[rows]
        if np.isnan(values).any():
            raise UnfoldableError("it reads some numbers of X as missing.")
        # The unseen number is the largest, so an encoder of levels does not increase there.
        probed = np.append(values, probe.at_unseen.get(feature, values[-1]))
        rising = np.maximum.accumulate(probed)
        if not np.allclose(rising, probed, _ROUNDING, 0):
            return False
        # A gap that the model would have refused is read as the middle distinct number.
        at_gap = probe.at_gap.get(feature, values[len(values) // 2])
        curves.append((feature, distinct, rising[:-1], at_gap))
    for curve in curves:
        splits.move_to_numbers(*curve)
    return True


def _inverse(numbers: Floats, values: Floats, thresholds: Floats) -> Floats:
    """Thresholds on the numbers that divide them as the given ones divide their values.

    Between two neighbouring numbers, the feature is taken to be linear.
    """
    n_left = np.searchsorted(values, thresholds, side="right")
    low, high = np.maximum(n_left - 1, 0), np.minimum(n_left, len(values) - 1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        fraction = (thresholds - values[low]) / (values[high] - values[low])
        between = numbers[low] + fraction * (numbers[high] - numbers[low])
    inside = np.fmin(np.fmax(between, numbers[low]), np.nextafter(numbers[high], -np.inf))
    return np.select([n_left == 0, n_left == len(values)], [-np.inf, np.inf], inside)


def _fold_category(
    splits: Splits, probe: Probe, features: list[int], cells: Column
) -> CategoryEncoding:
    """Rewrites the splits. A level that the model would have refused is read as the most common."""
    names = list(count_levels(cells))
    codes = CategoryEncoding(names).encode(cells)[:, 0]
    _, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    common = counts.argmax()

    def values_of(feature: int) -> Floats:
        """The feature at each level of X, at a gap, and at an unseen level."""
        values = probe.feature(feature)[rows]
        unseen = probe.at_unseen.get(feature, values[common])
        return np.append(values, [probe.at_gap.get(feature, unseen), unseen])

    # A gap that training lacked needs a level only if the model tells it from an unseen one.
    gap, unseen = np.array([values_of(feature)[-2:] for feature in features]).T
    if GAP not in names and not np.array_equal(gap, unseen, equal_nan=True):
        names.append(GAP)
    # With the levels in the order of an ordinal feature, its splits need no sets.
    busiest = max(features, key=lambda feature: len(splits.by_feature[feature]))
    order = np.argsort(values_of(busiest)[: len(names)], kind="stable")
    for feature in features:
        splits.move_to_codes(feature, values_of(feature)[np.append(order, -1)])
    return CategoryEncoding([names[level] for level in order])
