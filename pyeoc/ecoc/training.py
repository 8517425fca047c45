"""Fitting the binary classifier of each column of a code."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags

from pyeoc.ecoc.checks import Code
from pyeoc.outputs import Codes


@dataclass(frozen=True)
class Training:
    """What every column is fitted from."""

    estimator: Any
    X: Any
    target: Codes
    n_classes: int
    weights: NDArray[np.float64] | None
    seed: int

    def fit_column(self, numbered: tuple[int, Code], rows: NDArray[np.intp] | None = None) -> Any:
        """A copy of the estimator, fitted on those of `rows` whose class the column takes in."""
        number, column = numbered
        sides = column[self.target]
        if not column.all():
            rows = np.flatnonzero(sides) if rows is None else rows[sides[rows] != 0]
        chosen = slice(None) if rows is None else rows
        model = self._seeded_copy(number)
        weights = {} if self.weights is None else {weight_keyword(model): self.weights[chosen]}
        # The first column has checked the parameters, which is much of a small fit's time.
        with config_context(skip_parameter_validation=number > 0 or None):
            model.fit(self.take(rows), (sides[chosen] > 0).astype(np.intp), **weights)
        return model

    def take(self, rows: NDArray[np.intp] | None) -> Any:
        if rows is None:
            return self.X
        if get_tags(self.estimator).input_tags.pairwise:
            raise ValueError(
                "A precomputed kernel or distance needs a named code without zeros and a decoder "
                "other than 'auto' and 'trained', since those fit on some of the rows."
            )
        return _safe_indexing(self.X, rows)

    @cached_property
    def _blank(self) -> tuple[Any, list[str]]:
        """An unfitted estimator, and the names of its seeds that the user left open."""
        blank = clone(self.estimator)
        return blank, [
            name
            for name, value in blank.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]

    def _seeded_copy(self, number: int) -> Any:
        blank, seeds = self._blank
        return deepcopy(blank).set_params(**dict.fromkeys(seeds, (self.seed + number) % 2**31))


def weight_keyword(estimator: Any) -> str:
    """The argument of `fit` that takes sample weights. A pipeline's go to its last step."""
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        name, last = estimator.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    parameters = signature(estimator.fit).parameters.values()
    if not any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters):
        raise ValueError(f"{type(estimator).__name__} does not take sample_weight.")
    return "sample_weight"
