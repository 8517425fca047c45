"""What fitting columns costs, reckoned from sizes alone so that a seed fixes every choice."""

from collections.abc import Sequence
from typing import NamedTuple

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc.ecoc.splits import Split
from pyeoc.ecoc.training import ColumnTrainer


class _Costs(NamedTuple):
    """A fit costs start + per_value × values × (fraction of the rows) ** power.

    The unit is the time that a logistic regression spends on one value of X. The race and the final
    fit together may cost as much as `n_codes` random codes.
    """

    start: int
    per_value: int
    power: float
    n_codes: float


_TREE = _Costs(start=30_000, per_value=12, power=1.4, n_codes=7.6)
# These are rougher, and so leave more room for error.
_OTHER = _Costs(start=90_000, per_value=1, power=1, n_codes=6.7)
# A random code has about this many fewer useful columns than the designed one of its size.
_USELESS_COLUMNS = 1.5
# Predicting the held-out rows adds this much to a fit.
_PREDICTION = 0.15
# Making the folds and scoring the candidates.
_SETUP, _SETUP_PER_ROW_AND_CLASS = 250_000, 55


class Budget:
    """The work that "auto" may still do, where the designed code has `n_columns`.

    A column's density is the fraction of the classes that it takes in.
    """

    def __init__(self, trainer: ColumnTrainer, n_columns: int) -> None:
        self._n_rows, self._n_values = len(trainer.target), trainer.n_values
        self._costs = _TREE if is_numeric_tree(trainer.estimator) else _OTHER
        self.left = self._costs.n_codes * (n_columns - _USELESS_COLUMNS) * self.final_fit()
        self.left -= _SETUP + _SETUP_PER_ROW_AND_CLASS * self._n_rows * trainer.n_classes

    def final_fit(self, density: float = 1) -> float:
        """The cost of one column on all rows."""
        start, per_value, power, _ = self._costs
        return start + per_value * self._n_values * density**power

    def fold_fits(self, folds: Sequence[Split], density: float = 1) -> float:
        """The cost of one column on each of these folds."""
        fits = sum(self.final_fit(density * len(fold.fit) / self._n_rows) for fold in folds)
        return (1 + _PREDICTION) * fits
