"""Exact nearest neighbours."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._features import check_queries, check_training_rows
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc.splitting.groups import encode_groups

__all__ = ["NeighborSearch"]

Neighbors = tuple[NDArray[np.float64], NDArray[np.int64]]


class NeighborSearch(NativeEstimator):
    """Finds the nearest training rows, by Euclidean distance on the features as given.

    The answer is exactly that of brute force in float64, on any threads and instruction set.
    Of two rows at the same distance, the earlier is the nearer. No matrix of distances is built.

    Parameters
    ----------
    n_neighbors : int, default=5
        The number of neighbours to find for each row.

    Attributes
    ----------
    training_rows_ : ndarray of shape (n_samples, n_features)
        A copy of the rows that are searched.
    groups_ : ndarray of shape (n_samples,)
        Each training row's group, as a number from 0.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had names that are all strings.

    Examples
    --------
    >>> from pyeoc.neighbors import NeighborSearch
    >>> search = NeighborSearch(n_neighbors=2).fit([[0], [1], [3], [7]], groups=list("aabb"))
    >>> distances, indices = search.kneighbors([[2]])
    >>> distances.tolist(), indices.tolist()
    ([[1.0, 1.0]], [[1, 2]])

    Without queries, each training row gets its neighbours from the other groups.

    >>> search.kneighbors()[1].tolist()
    [[2, 3], [2, 3], [1, 0], [1, 0]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "training_rows_", "groups_", "n_features_in_", "feature_names_in_"
    )

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        """Store the rows to search.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite numbers.
        y : None
            Ignored.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group are never each other's neighbours. By default each row is a group
            of its own, so a row is not its own neighbour, but its duplicates are.

        Returns
        -------
        self : NeighborSearch
            The fitted search.
        """
        self.training_rows_ = check_training_rows(self, X, copy=True)
        self.groups_ = encode_groups(groups, len(self.training_rows_))
        self._attach_native()
        return self

    def kneighbors(self, X: ArrayLike | None = None, n_neighbors: int | None = None) -> Neighbors:
        """Find each query's nearest training rows.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features), default=None
            Dense, finite numbers. By default the training rows, each without its own group.
        n_neighbors : int, default=None
            Replaces the constructor's value for this call.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            In ascending order.
        indices : ndarray of shape (n_queries, n_neighbors)
            The neighbours' positions among the training rows.
        """
        if X is None:
            return self.kneighbors_of_rows(slice(None), n_neighbors)
        queries = check_queries(self, X)
        return self._search_for(n_neighbors).find(queries, None)

    def kneighbors_of_rows(
        self, rows: ArrayLike | slice, n_neighbors: int | None = None
    ) -> Neighbors:
        """Find the neighbours of some training rows, each without its own group.

        Parameters
        ----------
        rows : array-like of int or bool, or slice
            Which training rows are the queries.
        n_neighbors : int, default=None
            Replaces the constructor's value for this call.

        Returns
        -------
        distances : ndarray of shape (n_rows, n_neighbors)
            In ascending order.
        indices : ndarray of shape (n_rows, n_neighbors)
            The neighbours' positions among the training rows.
        """
        check_is_fitted(self)
        index: Any = rows if isinstance(rows, slice) else np.asarray(rows)
        left_out = (self.groups_, self.groups_[index])
        return self._search_for(n_neighbors).find(self.training_rows_[index], left_out)

    def _search_for(self, n_neighbors: int | None) -> _core.NeighborSearch:
        k = check_count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        native: _core.NeighborSearch = self._native
        return native if k == native.n_neighbors else _core.NeighborSearch(self.training_rows_, k)

    def _build_native(self) -> _core.NeighborSearch:
        k = check_count("n_neighbors", self.n_neighbors)
        return _core.NeighborSearch(self.training_rows_, k)

    def _check_state(self) -> None:
        require(
            self.training_rows_.shape == (len(self.groups_), self.n_features_in_),
            "the rows do not match the groups and features",
        )
