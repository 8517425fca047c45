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
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder, NumberEncoding
from pyeoc.preprocessing.categories import GAP, count_levels
from pyeoc.preprocessing.number_text import plain_number
from pyeoc.preprocessing.survey import find_text
from pyeoc.preprocessing.tables import Column, Table, as_table
from pyeoc.shrinking.imported import Rows
from pyeoc.shrinking.probing import Probe
from pyeoc.trees import AdditiveTrees
from pyeoc.trees.lightgbm_text import ZERO_MAGNITUDE

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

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
            # A threshold serves if the side of the first level is a run. A set lists the fewer.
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
    table, probe, splits = as_table(X), Probe(read, X), Splits(trees)
    sources = probe.find_sources()
    features_by_column: dict[int, list[int]] = {}
    for feature in splits.by_feature:
        features_by_column.setdefault(int(sources[feature]), []).append(feature)
    for feature in features_by_column.pop(-1, []):
        # X may be only some of the training rows, and a feature constant on these.
        splits.move_to_codes(feature, probe.feature(feature)[[0, 0]])

    gaps = probe.at_gaps(list(features_by_column))
    unseen = probe.at_unseen_levels(list(features_by_column))
    encodings: dict[int, Any] = {}
    for column, features in features_by_column.items():
        probed = gaps.get(column), unseen.get(column)
        if not _fold_numbers(splits, probe, features, _as_numbers(table, column), *probed):
            encodings[column] = _fold_category(
                splits, probe, features, table.column(column), *probed
            )
        elif not table.is_numeric[column]:
            encodings[column] = NumberEncoding(allows_strays=True)

    unused = [i for i in np.flatnonzero(~table.is_numeric).tolist() if i not in encodings]
    encoder = encoder_of(table, encodings, unused)
    places = np.searchsorted(encoder.sources_, np.maximum(sources, 0)) * (sources >= 0)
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
    splits: Splits,
    probe: Probe,
    features: list[int],
    numbers: Floats | None,
    at_gap: Floats | None,
    at_unseen: Floats | None,
) -> bool:
    """Rewrites the splits if each of the column's features increases with it, and says so."""
    if numbers is None or any(map(splits.is_categorical, features)):
        return False
    distinct, rows = np.unique(numbers, return_index=True)
    is_gap = np.isnan(distinct)
    curves = []
    for feature in features:
        values = probe.feature(feature)[rows]
        rising = np.maximum.accumulate(values[~is_gap])
        if np.isnan(rising).any():
            raise UnfoldableError("it reads some numbers of X as missing.")
        # The unseen number is the largest, so an encoder of levels gives itself away there.
        probed = np.append(values[~is_gap], [] if at_unseen is None else at_unseen[feature])
        if not np.allclose(np.maximum.accumulate(probed), probed, _ROUNDING, 0):
            return False
        # A gap that the model would have refused is read as a middling value.
        new_gap = values[len(values) // 2] if at_gap is None else at_gap[feature]
        curves.append((feature, distinct[~is_gap], rising, values[-1] if is_gap[-1] else new_gap))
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
    splits: Splits,
    probe: Probe,
    features: list[int],
    cells: Column,
    at_gap: Floats | None,
    at_unseen: Floats | None,
) -> CategoryEncoding:
    """Rewrites the splits. A level that the model would have refused is read as the most common."""
    names = list(count_levels(cells))
    codes = CategoryEncoding(names).encode(cells)[:, 0]
    _, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    # A gap that training lacked needs a level only if the model tells it from an unseen one.
    unseen_features = [] if at_unseen is None else at_unseen[features]
    if at_gap is not None and GAP not in names:
        names += [GAP] * (not np.array_equal(at_gap[features], unseen_features, equal_nan=True))

    def values_of(feature: int) -> Floats:
        values = probe.feature(feature)[rows]
        gap = [at_gap[feature]] if at_gap is not None and len(names) > len(rows) else []
        unseen = values[counts.argmax()] if at_unseen is None else at_unseen[feature]
        return np.concatenate([values, gap, [unseen]])

    # With the levels in the order of an ordinal feature, its splits need no sets.
    busiest = max(features, key=lambda feature: len(splits.by_feature[feature]))
    order = np.argsort(values_of(busiest)[:-1], kind="stable")
    for feature in features:
        splits.move_to_codes(feature, values_of(feature)[np.append(order, -1)])
    return CategoryEncoding([names[level] for level in order])
