"""What fitting a code costs, reckoned from sizes alone so that a seed fixes every choice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.holdout import Split
from pyeoc.ecoc.training import ColumnTrainer

# The fixed cost of one fit, as the number of values of X that take as long. A tree starts at once.
_OVERHEAD_VALUES = 90_000
_TREE_OVERHEAD_VALUES = 2000
# Making the folds and scoring the candidates takes as long as starting this many fits.
_SETUP_FITS = 5
# For a list of texts, or any other X that has no columns to count.
_ASSUMED_VALUES_PER_ROW = 30
# How many rows × columns × classes the output layer learns from in the time of one value of X.
_LAYER_STEPS_PER_VALUE = 2.5


class Budget:
    """Allows as much work as `n_fits` fits on all rows. Costs are in values of X, by column."""

    def __init__(self, trainer: ColumnTrainer, n_fits: float) -> None:
        self._target, self._n_classes = trainer.target, trainer.n_classes
        X, n_rows = trainer.X, len(trainer.target)
        width = np.prod(X.shape[1:]) if getattr(X, "ndim", 1) > 1 else _ASSUMED_VALUES_PER_ROW
        self._values_per_row = X.nnz / n_rows if hasattr(X, "nnz") else float(width)
        is_tree = is_numeric_tree(trainer.estimator)
        self._overhead = _TREE_OVERHEAD_VALUES if is_tree else _OVERHEAD_VALUES
        full_fit = self._overhead + n_rows * self._values_per_row
        self.left = n_fits * full_fit - _SETUP_FITS * self._overhead

    def fitting(self, code: Code, splits: Sequence[Split] | None = None) -> NDArray[np.float64]:
        """The cost of each column on all rows, or on these splits."""
        targets = [self._target] if splits is None else [self._target[s.fit] for s in splits]
        n_rows = np.bincount(np.concatenate(targets), minlength=self._n_classes) @ (code != 0)
        return len(targets) * self._overhead + n_rows * self._values_per_row

    def layer(self, splits: Sequence[Split]) -> float:
        """What each column adds to training the output layer, on these splits and on all rows."""
        n_rows = len(self._target) + sum(len(split.fit) for split in splits)
        return n_rows * self._n_classes / _LAYER_STEPS_PER_VALUE

    def count_affordable(self, costs: NDArray[np.float64]) -> int:
        return int(np.searchsorted(costs.cumsum(), self.left, side="right"))
