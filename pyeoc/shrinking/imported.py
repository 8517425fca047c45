"""What shrinking needs to know of a model from another library."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyeoc.trees.additive import AdditiveTrees, Matrix

#: An array, a sparse matrix or a frame.
Rows = Any


def as_matrix(X: Rows) -> Matrix:
    """The rows as float64, with NaN for gaps. A sparse matrix stays sparse."""
    if sparse.issparse(X):
        return sparse.csr_array(X, dtype=np.float64)
    if isinstance(X, pd.DataFrame):
        return X.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(X, np.float64)


def transformed(steps: list[Any], X: Rows) -> Rows:
    """The steps' output, as a pandas frame, a sparse matrix by rows or an array."""
    for step in steps:
        X = step.transform(X)
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    return X.tocsr() if sparse.issparse(X) else np.asarray(X)


@dataclass(frozen=True)
class ImportedModel:
    """A model's trees, and how it uses them.

    A forest's trees add up to probabilities, and a booster's to log odds. Two classes may have one
    output, that of the second. `expected` has the model's own probabilities for the rows on which
    it was imported. `read` turns the model's input into the matrix that the trees split.
    `unfitted` is an estimator that would train the booster again. A booster that stopped early has
    none, as it has been validated already.
    """

    trees: AdditiveTrees
    classes: NDArray[Any]
    expected: NDArray[np.float64]
    is_booster: bool = False
    read: Callable[[Rows], Matrix] = as_matrix
    unfitted: Any = None

    def after(self, steps: list[Any]) -> Self:
        """The same model, for input that has yet to go through these transformers."""
        return replace(self, read=lambda X: self.read(transformed(steps, X)))


def imported_booster(
    model: Any,
    trees: AdditiveTrees,
    X: Rows,
    probabilities: NDArray[np.floating],
    read: Callable[[Rows], Matrix],
    unfitted: Any,
) -> ImportedModel:
    """Gives the trees the booster's starting log odds, as its own `probabilities` of X show them.

    Each library, and each of its versions, stores these in its own way.
    """
    expected = np.asarray(probabilities, np.float64)
    if expected.ndim == 1:
        expected = np.column_stack([1 - expected, expected])
    # The row on which the model is least certain has lost the fewest digits.
    row = expected.min(axis=1).argmax()
    sums = trees.raw_scores(read(X)[[row]])[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(expected[row])
        base = np.diff(logs) - sums if trees.n_outputs == 1 else logs - sums - (logs[0] - sums[0])
    trees = replace(trees, base=np.nan_to_num(base, posinf=0, neginf=0))
    classes = np.asarray(getattr(model, "classes_", np.arange(expected.shape[1])))
    return ImportedModel(trees, classes, expected, True, read, unfitted)
