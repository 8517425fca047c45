"""Fitting the binary classifier of each column of a code."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import get_tags

from pyeoc._estimators import set_seeds, weight_keyword
from pyeoc._rows import take_rows
from pyeoc.ecoc.checks import Code
from pyeoc.outputs import Codes
from pyeoc.splitting.folds import Fold, make_folds


@dataclass(frozen=True)
class Training:
    """What every column is fitted from."""

    estimator: Any
    X: Any
    target: Codes
    n_classes: int
    weights: NDArray[np.float64] | None
    groups: NDArray[np.int32]
    seed: int

    def fit_column(self, numbered: tuple[int, Code], rows: NDArray[np.intp] | None = None) -> Any:
        """A copy of the estimator, fitted on those of `rows` whose class the column takes in."""
        number, column = numbered
        sides = column[self.target]
        if not column.all():
            rows = np.flatnonzero(sides) if rows is None else rows[sides[rows] != 0]
        chosen = slice(None) if rows is None else rows
        model = set_seeds(deepcopy(self._blank), repeat((self.seed + number) % 2**31))
        weights = (
            {}
            if self.weights is None
            else {weight_keyword("estimator", model): self.weights[chosen]}
        )
        # The first column has checked the parameters, which is much of a small fit's time.
        with config_context(skip_parameter_validation=number > 0 or None):
            model.fit(self.take(rows), (sides[chosen] > 0).astype(np.intp), **weights)
        return model

    def folds(self, cv: Any, groups: ArrayLike | None) -> list[Fold]:
        """The folds of `cv`, without the rows that have no weight."""
        folds = make_folds(cv, self.X, self.target, groups)
        if self.weights is None:
            return folds
        counts = self.weights > 0
        folds = [(fit[counts[fit]], held[counts[held]]) for fit, held in folds]
        if not (folds := [(fit, held) for fit, held in folds if len(fit) and len(held)]):
            raise ValueError("Validation needs rows with sample_weight in at least two folds.")
        return folds

    def take(self, rows: NDArray[np.intp] | None) -> Any:
        if rows is None:
            return self.X
        if get_tags(self.estimator).input_tags.pairwise:
            raise ValueError(
                "A precomputed kernel or distance needs a named code without zeros and a decoder "
                "other than 'auto' and 'trained', since those fit on some of the rows."
            )
        return take_rows(self.X, rows)

    @cached_property
    def _blank(self) -> Any:
        """An unfitted estimator. Copying it is quicker than cloning."""
        return clone(self.estimator)
