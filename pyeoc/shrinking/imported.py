"""What shrinking needs to know of a model from another library."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyeoc.shrinking.matching import probabilities_of
from pyeoc.trees import AdditiveTrees

#: An array, a sparse matrix or a frame.
Rows = Any


def as_matrix(X: Rows) -> NDArray[np.float64] | sparse.csr_array:
    """The rows as float64, with NaN for gaps. A sparse matrix stays sparse."""
    if sparse.issparse(X):
        return sparse.csr_array(X, dtype=np.float64)
    if isinstance(X, pd.DataFrame):
        return X.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(X, np.float64)


@dataclass(frozen=True)
class ImportedModel:
    """A model's trees, and how it uses them.

    A forest's trees add up to probabilities, and a booster's to log odds. Two classes may have one
    output, that of the second. `read` gives the matrix that the trees split, from the model's
    input, and `predict_proba` is the model's own. `unfitted` is an estimator that would train the
    booster again. There is none for a booster that stopped early, and so has been validated, or
    that weights its classes, and so does not aim at the labels' log loss.
    """

    trees: AdditiveTrees
    classes: NDArray[Any]
    predict_proba: Callable[[Rows], NDArray[np.floating]]
    is_booster: bool
    read: Callable[[Rows], NDArray[np.float64] | sparse.csr_array] = as_matrix
    unfitted: Any = None

    def probabilities(self, raw_scores: NDArray[np.float64]) -> NDArray[np.floating]:
        """The probabilities for the trees' sums. Two classes get one column."""
        found = probabilities_of(raw_scores) if self.is_booster else raw_scores
        return found[:, -1:] if len(self.classes) == 2 else found
