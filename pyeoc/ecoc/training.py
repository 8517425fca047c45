"""Fitting the binary classifier of each column of a code."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context

from pyeoc._estimators import clone_model, seed_parameters, tables_by_label, weight_keyword
from pyeoc._rows import take_columns, take_rows
from pyeoc._types import Positions
from pyeoc.ecoc.checks import Code
from pyeoc.outputs import Codes
from pyeoc.outputs.labels import show_labels

# For a list of texts, or any other X that has no columns to count.
_ASSUMED_VALUES_PER_ROW = 30


@dataclass(frozen=True)
class ColumnTrainer:
    """What every column is fitted from. With `pairwise`, X has a column for each of its rows."""

    estimator: Any
    X: Any
    target: Codes
    n_classes: int
    weights: NDArray[np.float64] | None
    pairwise: bool
    seed: int

    @property
    def n_values(self) -> float:
        """The size of X, in stored numbers."""
        X = self.X
        width = np.prod(X.shape[1:]) if getattr(X, "ndim", 1) > 1 else _ASSUMED_VALUES_PER_ROW
        return X.nnz if hasattr(X, "nnz") else len(self.target) * float(width)

    def fit_column(self, numbered: tuple[int, Code], rows: Positions | None = None) -> Any:
        """A copy of the estimator, fitted on those of `rows` whose class the column takes in."""
        number, column = numbered
        used = rows_of_column(column, self.target, rows)
        chosen = slice(None) if used is None else used
        # Copying an unfitted estimator is quicker than cloning it.
        model = deepcopy(self.estimator)
        if self._unset_seeds:
            model.set_params(**dict.fromkeys(self._unset_seeds, (self.seed + number) % 2**31))
        weights = {}
        if self.weights is not None:
            weights[weight_keyword("estimator", model)] = self.weights[chosen]
        X = self.X if used is None else take_rows(self.X, used)
        sides = (column[self.target[chosen]] > 0).astype(np.intp)
        # The first column has checked the parameters, which is much of a small fit's time.
        with config_context(skip_parameter_validation=number > 0 or None):
            model.fit(take_columns(X, used) if self.pairwise else X, sides, **weights)
        return model

    @cached_property
    def _unset_seeds(self) -> list[str]:
        return [name for name, seed in seed_parameters(self.estimator).items() if seed is None]


def rows_of_column(column: Code, target: Codes, rows: Positions | None = None) -> Positions | None:
    """Those of `rows` whose class the column takes in. None stands for all rows."""
    if column.all():
        return rows
    return np.flatnonzero(column[target]) if rows is None else rows[column[target[rows]] != 0]


def without_class_weights(
    estimator: Any, classes: NDArray[Any]
) -> tuple[Any, NDArray[np.float64] | None]:
    """An unfitted copy of the estimator, and the weights that it had for the user's classes.

    A column's labels are its sides, 0 and 1, so those weights must reach it as sample weights.
    """
    blank, weights, labels = clone_model(estimator), None, classes.tolist()
    for name, table in tables_by_label(blank).items():
        by_class = table.keys() <= set(labels)
        if not by_class and table.keys() <= {0, 1}:
            continue
        if not by_class or name.endswith("sampling_strategy"):
            raise ValueError(
                f"The estimator's {name} names {show_labels(list(table))}, but each column has the "
                f"labels 0 and 1. Only a class_weight may name the classes: {show_labels(classes)}."
            )
        own = np.array([table.get(label, 1.0) for label in labels], dtype=np.float64)
        weights = own if weights is None else weights * own
        blank.set_params(**{name: {0: 1.0, 1: 1.0}})
    return blank, weights
