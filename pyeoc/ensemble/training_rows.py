"""Which of the user's rows a fit learns from, with what weights, and in which groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_weights
from pyeoc._estimators import is_pairwise
from pyeoc._features import check_target
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc.ensemble.plan import Plan
from pyeoc.outputs import Codes, align_rows, encode_known, encode_target
from pyeoc.splitting import find_dependence, sample_rows
from pyeoc.splitting.groups import encode_groups


@dataclass
class TrainingRows:
    """`positions` says which of the user's rows these are, and `all_target` has all their codes."""

    X: Any
    target: Codes
    classes: NDArray[Any]
    weights: NDArray[np.float64] | None
    groups: NDArray[np.int32] | None
    all_target: Codes
    positions: NDArray[np.intp]
    notes: list[str]
    classes_given: bool

    def add_classes(self, classes: NDArray[Any]) -> None:
        """Take on a pool's classes, which may have more labels or another order than `y`."""
        if not self.classes_given and set(self.classes.tolist()) <= set(classes.tolist()):
            codes = encode_known(self.classes, classes, "y")
            self.classes, self.target = classes, codes[self.target]
            self.all_target = codes[self.all_target]

    def among_all(self, values: NDArray[Any], filler: float) -> NDArray[Any]:
        """These rows' values in their places among the user's rows."""
        spread = np.full((len(self.all_target), *values.shape[1:]), filler, values.dtype)
        spread[self.positions] = values
        return spread

    def keep(self, rows: NDArray[np.intp], weights: NDArray[np.float64] | None) -> None:
        self.X, self.target, self.weights = take_rows(self.X, rows), self.target[rows], weights
        self.positions = self.positions[rows]
        if self.groups is not None:
            self.groups = encode_groups(self.groups[rows], len(rows))


def prepare_rows(
    plan: Plan,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    groups: ArrayLike | None,
    classes: ArrayLike | None,
    dependence: str,
) -> TrainingRows:
    X, y, sample_weight, groups = align_rows(X, y, sample_weight, groups)
    if plan.pool.reads_features:
        X = as_indexable(X)
        target, known = check_target(y, count_rows(X), classes)
    else:
        target, known = encode_target(y, classes)
    n_rows = len(target)
    weights = check_weights("sample_weight", sample_weight, n_rows)
    numbers = None if groups is None else encode_groups(groups, n_rows)
    every, given = np.arange(n_rows), classes is not None
    rows = TrainingRows(X, target, known, weights, numbers, target, every, [], given)
    if np.isfinite(plan.max_cells):
        _limit_cells(rows, plan)
    # Members that were fitted elsewhere cannot learn a row from its copy.
    if plan.pool.learns_from_rows:
        _group_dependent(rows, dependence, is_kernel=is_pairwise(plan.pool))
    return rows


def _limit_cells(rows: TrainingRows, plan: Plan) -> None:
    width = max(np.prod(np.shape(rows.X)[1:]), 10) * max(1, len(rows.classes) // 2)
    rng = np.random.RandomState(plan.seed)
    kept, weights = sample_rows(
        rows.target, max(int(plan.max_cells / width), 500), rng, rows.weights
    )
    if kept is not None:
        rows.notes.append(f"The time limit allowed {len(kept):,} of {len(rows.target):,} rows.")
        rows.keep(kept, weights)


def _group_dependent(rows: TrainingRows, dependence: str, is_kernel: bool) -> None:
    found = find_dependence(rows.X, rows.target, rows.groups, check=dependence)
    if is_kernel and found.weights is not None:
        rows.notes.append(
            "Some rows look synthetic, but a precomputed kernel cannot leave them out, so the "
            "estimates may be too high."
        )
        return
    rows.groups = found.groups
    rows.notes += [found.description] if found.description else []
    if found.weights is not None:
        weights = found.weights * (1 if rows.weights is None else rows.weights)
        kept = np.flatnonzero(found.weights)
        rows.keep(kept, weights[kept])
