"""Quadratic discriminants on any table, averaged into one member."""

from typing import Any, ClassVar

import numpy as np

from pyeoc._checks import check_count
from pyeoc._saved import saved_as
from pyeoc._types import Positions, Seed
from pyeoc.pools.qdc import RandomSubspaceQDC
from pyeoc.pools.tabular.left_out import LeftOutPool
from pyeoc.views import NeighborhoodView

_SHARES_OF_COMPONENTS = (0.3, 0.6, 1)
_REGULARIZATION = 3.0


class GaussianPool(LeftOutPool):
    """One Gaussian for each class, on the principal components of any table, as one member.

    It suits measurements whose classes differ in shape, such as images and sounds. The member is
    the mean of quadratic discriminants on three numbers of leading components. It holds the
    projected training rows.

    Parameters
    ----------
    n_components : int, default=48
        The most components to use.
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
        For each fold, its projection and its `RandomSubspaceQDC`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import GaussianPool
    >>> X, y = load_wine(return_X_y=True)
    >>> GaussianPool(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        n_components: int = 48,
        *,
        cv: Any = 2,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _name(self) -> str:
        return "gaussians"

    def _design(
        self, varied: Positions, spare_rows: int, seed: int
    ) -> tuple[NeighborhoodView, RandomSubspaceQDC]:
        width = min(len(varied), check_count("n_components", self.n_components))
        counts = sorted({max(1, round(share * width)) for share in _SHARES_OF_COMPONENTS})
        subspaces = [np.arange(count) for count in counts]
        pool = RandomSubspaceQDC(regularization=_REGULARIZATION, subspaces=subspaces)
        return NeighborhoodView(width, n_steps=0, random_state=seed), pool
