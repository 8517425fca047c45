"""What neighbours and Gaussians on a table share: they can leave rows out without refitting."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Floats32, Positions
from pyeoc.outputs import member_mean
from pyeoc.pools.subspace_pool import SubspacePool
from pyeoc.pools.tabular.base import FoldPool, in_row_order
from pyeoc.pools.tabular.basis import Basis
from pyeoc.pools.tabular.table import Fold, TrainingTable
from pyeoc.views import NeighborhoodView

_MAX_LEVELS = 6
# The weight of the class frequencies in the member. A few neighbours cannot rule a class out.
_SMOOTHING = 0.02
_ROWS_PER_BATCH = 2048


class LeftOutPool(FoldPool):
    """One member: the mean of a subspace pool for each fold, behind that fold's view.

    Only the view is learnt without the fold's test rows. The subspace pool takes all the rows, and
    leaves out the group of the row that it answers for.
    """

    _saved: ClassVar[dict[str, str]] = saved_as("basis_", "models_", "prior_")

    @abstractmethod
    def _name(self) -> str: ...

    @abstractmethod
    def _design(
        self, varied: Positions, spare_rows: int, seed: int
    ) -> tuple[NeighborhoodView | None, SubspacePool]:
        """An unfitted view and pool, given the features that vary and the fewest rows to learn."""

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        self.basis_ = Basis.fit(X, n_levels, 0, _MAX_LEVELS)
        self.prior_ = np.bincount(table.target, table.weights, table.n_classes) / table.n_rows

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[Any, Floats]:
        rows = self.basis_.transform(fold.read(table, np.arange(table.n_rows)))
        varied = np.flatnonzero(np.ptp(rows, axis=0))
        spare_rows = table.n_rows - np.bincount(table.groups).max()
        view, pool = self._design(varied if len(varied) else np.arange(1), spare_rows, fold.seed)
        if view is not None:
            table.context.check()
            view.fit(rows[fold.train], table.target[fold.train], table.weights[fold.train])
        pool.set_params(classes=np.arange(table.n_classes))
        pool.fit(
            _viewed(view, rows), table.target, table.weights if np.ptp(table.weights) else None
        )
        tested = []
        for batch in np.array_split(fold.test, 1 + len(fold.test) // _ROWS_PER_BATCH):
            table.context.check()
            tested.append(member_mean(pool.left_out_outputs("probabilities", table.groups, batch)))
        return (view, pool), np.concatenate(tested)

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        self.models_ = [model for model, _ in results]
        self.member_names_ = [self._name()]
        return self._smoothed(in_row_order(folds, [tested for _, tested in results]))

    def _probabilities(self, X: Floats) -> Floats:
        rows = self.basis_.transform(X)
        found = [pool.predict_proba(_viewed(view, rows)) for view, pool in self.models_]
        return self._smoothed(np.sum(found, axis=0) / len(found))

    def _smoothed(self, probabilities: Floats) -> Floats:
        return (1 - _SMOOTHING) * probabilities[:, None] + _SMOOTHING * self.prior_

    def _check_state(self) -> None:
        super()._check_state()
        require(self.models_ and self.prior_.shape == self.classes_.shape, "it lacks a part")


def _viewed(view: NeighborhoodView | None, rows: Floats32) -> Floats32:
    return rows if view is None else view.transform(rows)
