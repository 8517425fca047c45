"""Nearest neighbours on any table, averaged into one member."""

from typing import Any, ClassVar

import numpy as np

from pyeoc._checks import check_choice, check_count
from pyeoc._saved import saved_as
from pyeoc._types import Positions, Seed
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.tabular.left_out import LeftOutPool
from pyeoc.views import NeighborhoodView

_NEIGHBORS = {"subspaces": (1, 9), "learnt": (1, 4, 15)}
_MAX_COMPONENTS = 32


class NeighborsPool(LeftOutPool):
    """Distance-weighted nearest neighbours on any table, averaged into a pool of one member.

    Numbers are scaled, and each category gives indicators of its most frequent levels. Each fold
    makes its own view of these features and searches all the rows, leaving out the group of the
    row that it answers for. The member holds the scaled training rows.

    Parameters
    ----------
    view : {"subspaces", "learnt"}, default="subspaces"
        "subspaces" averages random subspaces of mixed sizes, with 1 and with 9 neighbours. "learnt"
        searches for 1, 4 and 15 behind a `NeighborhoodView`, fitted without the fold's test rows.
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
    models_ : list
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
    ['neighbors']
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        view: str = "subspaces",
        *,
        n_subspaces: int = 6,
        cv: Any = 2,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.view = view
        self.n_subspaces = n_subspaces
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _name(self) -> str:
        return "neighbors" if self.view == "subspaces" else "learnt_neighbors"

    def _design(
        self, varied: Positions, spare_rows: int, seed: int
    ) -> tuple[NeighborhoodView | None, RandomSubspaceKNN]:
        sizes = np.minimum(_NEIGHBORS[check_choice("view", self.view, _NEIGHBORS)], spare_rows)
        search = RandomSubspaceKNN(1, 1.0, sizes.tolist(), weights="distance", random_state=seed)
        if self.view == "learnt":
            return NeighborhoodView(min(len(varied), _MAX_COMPONENTS), random_state=seed), search
        rng = np.random.RandomState(seed)
        shares = np.linspace(0.8, 0.2, check_count("n_subspaces", self.n_subspaces, 1, 1000))
        widths = np.ceil(shares * len(varied)).astype(int)
        return None, search.set_params(subspaces=[rng.permutation(varied)[:n] for n in widths])
