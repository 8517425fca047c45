"""Nearest neighbours on any table, averaged into two members."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_choice, check_count
from pyeoc._saved import saved_as
from pyeoc.outputs import Outputs
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.tabular.base import FoldPool, in_row_order
from pyeoc.pools.tabular.basis import Basis, Floats32
from pyeoc.pools.tabular.table import Floats, Fold, Positions, TrainingTable
from pyeoc.views import NeighborhoodView

_NEIGHBORS = {"subspaces": (1, 9), "learnt": (3, 15)}
_MAX_LEVELS = 6
_MAX_COMPONENTS = 32
# The weight of the class frequencies in each member. A few neighbours cannot rule a class out.
_SMOOTHING = 0.01
_ROWS_PER_BATCH = 2048


class NeighborsPool(FoldPool):
    """Distance-weighted nearest neighbours on any table: one member of few, and one of more.

    Numbers are scaled, and each category gives indicators of its most frequent levels. Each fold
    makes its own view of these features and searches all the rows, leaving out the group of the
    row that it answers for. The members hold the scaled training rows.

    Parameters
    ----------
    view : {"subspaces", "learnt"}, default="subspaces"
        "subspaces" averages random subspaces of mixed sizes, with 1 and with 9 neighbours. "learnt"
        searches for 3 and 15 behind a `NeighborhoodView`, fitted without the fold's test rows.
    n_subspaces : int, default=6
        How many subspaces each fold draws.
    cv : int, splitter or list of (train, test) rows, default=2
        The folds. Groups are never cut.
    max_columns : int, default=None
        If the table has more columns, each fold keeps this many, those that best separate the
        classes on its own training rows.
    n_jobs : int, default=None
        How many folds train at once. None uses the cores, or joblib's active backend.
    random_state : None, int, RandomState or Generator, default=None
        Seeds the folds and the training.

    Attributes
    ----------
    searches_ : list
        For each fold, its learnt view or None, and its `RandomSubspaceKNN`.

    References
    ----------
    Ho (1998). Nearest neighbors in random subspaces. Advances in Pattern Recognition.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import NeighborsPool
    >>> X, y = load_wine(return_X_y=True)
    >>> NeighborsPool(random_state=0).fit(X, y).member_names_
    ['neighbors_few', 'neighbors_many']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("basis_", "searches_", "prior_", "sizes_")

    def __init__(
        self,
        view: str = "subspaces",
        *,
        n_subspaces: int = 6,
        cv: Any = 2,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.view = view
        self.n_subspaces = n_subspaces
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        check_choice("view", self.view, _NEIGHBORS)
        check_count("n_subspaces", self.n_subspaces, 1, 1000)
        self.basis_ = Basis.fit(X, n_levels, 0, _MAX_LEVELS)
        self.prior_ = np.bincount(table.target, table.weights, table.n_classes) / table.n_rows
        self.sizes_ = np.arange(2)

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[Any, Floats]:
        rows = self.basis_.transform(fold.read(table, np.arange(table.n_rows)))
        varied = (
            np.flatnonzero(np.ptp(rows, axis=0)) if np.ptp(rows, axis=0).any() else np.arange(1)
        )
        view = None
        if self.view == "learnt":
            view = NeighborhoodView(min(len(varied), _MAX_COMPONENTS), random_state=fold.seed)
            view.fit(rows[fold.train], table.target[fold.train], table.weights[fold.train])
            rows = view.transform(rows)
            subspaces = [np.arange(rows.shape[1])]
        else:
            rng = np.random.RandomState(fold.seed)
            sizes = np.ceil(np.linspace(0.8, 0.2, self.n_subspaces) * len(varied)).astype(int)
            subspaces = [rng.permutation(varied)[:size] for size in sizes]
        spare = table.n_rows - np.bincount(table.groups).max()
        search = RandomSubspaceKNN(
            n_neighbors=np.minimum(_NEIGHBORS[self.view], spare).tolist(),
            weights="distance",
            subspaces=subspaces,
            classes=np.arange(table.n_classes),
        ).fit(rows, table.target, table.weights if np.ptp(table.weights) else None)
        tested = []
        for batch in np.array_split(fold.test, 1 + len(fold.test) // _ROWS_PER_BATCH):
            table.context.check()
            outputs = search.left_out_outputs("probabilities", table.groups, batch)
            tested.append(_by_size(search, outputs))
        return (view, search), np.concatenate(tested)

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        self.searches_ = [search for search, _ in results]
        stem = "neighbors" if self.view == "subspaces" else "learnt_neighbors"
        self.member_names_ = [f"{stem}_few", f"{stem}_many"]
        return self._smoothed(in_row_order(folds, [tested for _, tested in results]))

    def _probabilities(self, X: Floats) -> Floats:
        rows: Floats32 = self.basis_.transform(X)
        found = [
            _by_size(
                search, search.outputs(view.transform(rows) if view else rows, "probabilities")
            )
            for view, search in self.searches_
        ]
        return self._smoothed(np.sum(found, axis=0) / len(found))

    def _smoothed(self, probabilities: Floats) -> Floats:
        return (1 - _SMOOTHING) * probabilities[:, self.sizes_] + _SMOOTHING * self.prior_

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        return self._copy_of_members(indices, ["member_names_", "sizes_"])


def _by_size(search: RandomSubspaceKNN, outputs: Outputs) -> Floats:
    """The mean over the subspaces, for each number of neighbours."""
    # On very few rows, the two numbers are one.
    n_sizes = len(set(search.estimators_neighbors_))
    by_subspace = outputs.values.reshape(outputs.n_samples, -1, n_sizes, outputs.n_classes)
    return by_subspace.sum(axis=1)[:, [0, -1]] / by_subspace.shape[1]
