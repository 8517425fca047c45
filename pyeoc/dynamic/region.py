"""The region of competence of a batch of queries."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Floats, Mask
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.outputs import Codes

_VALUES_PER_BATCH = 1 << 20


class Region:
    """The training rows on which the members are judged, for each of a batch of queries.

    Where all the queries have the same rows, as in a cluster, `neighbors` and what derives from it
    have 1 in place of n_queries, and broadcast. The library makes regions, and passes them to the
    competence and the choice of a `Method`.

    Parameters
    ----------
    reference : CompetenceSet
        All the training rows.
    queries : Queries
        The rows to classify.
    neighbors : ndarray of shape (n_queries, n_neighbors)
        Positions in `reference`. Nearest first, unless the queries share them.
    distances : ndarray of shape (n_queries, n_neighbors), default=None
        To the neighbours. None if the queries share them, in which case they are computed on
        demand.

    Examples
    --------
    >>> from pyeoc.dynamic import Method
    >>> def nearest_three(region):
    ...     return region.hits[:, :3].mean(axis=1)
    >>> method = Method(nearest_three)
    """

    def __init__(
        self,
        reference: CompetenceSet,
        queries: Queries,
        neighbors: NDArray[np.int64],
        distances: Floats | None = None,
    ) -> None:
        self.reference = reference
        self.queries = queries
        self.neighbors = neighbors
        self._distances = distances

    @property
    def is_shared(self) -> bool:
        """Whether the queries have the same rows, in the order of the training data."""
        return self._distances is None

    @property
    def votes(self) -> Codes:
        """The members' votes on the queries; of shape (n_queries, n_members)."""
        return self.queries.outputs.votes

    @property
    def probabilities(self) -> NDArray[Any]:
        """Their probabilities on the queries; of shape (n_queries, n_members, n_classes)."""
        return self.queries.outputs.probabilities

    @cached_property
    def labels(self) -> Codes:
        """The neighbours' true classes; of shape (n_queries, n_neighbors)."""
        return self.take(self.reference.target)

    @cached_property
    def hits(self) -> Mask:
        """Whether each member is right on them; of shape (n_queries, n_neighbors, n_members)."""
        return self.take(self.reference.hits)

    @property
    def distances(self) -> Floats:
        """From each query to its neighbours; of shape (n_queries, n_neighbors)."""
        return np.sqrt(self.squared_distances()) if self._distances is None else self._distances

    def squared_distances(self) -> Floats:
        """The squares of `distances`, in a new array."""
        if self._distances is None:
            return self.reference.squared_distances(self.queries, self.neighbors[0])
        return self._distances**2

    def take(self, values: NDArray[Any]) -> NDArray[Any]:
        """The neighbours' entries of an array that has one for each training row."""
        if self.is_shared and self.neighbors.shape[1] == len(values):
            return values[None]
        return values.take(self.neighbors, axis=0)

    def mean(self, values: NDArray[Any], weights: NDArray[Any] | None = None) -> Floats:
        """Average an array shaped like `hits` over the neighbours, with a weight for each."""
        if weights is None:
            return count_true(values) / values.shape[1] if values.dtype == bool else values.mean(1)
        sums = weights @ values[0] if self.is_shared else np.einsum("qk,qkm->qm", weights, values)
        return sums / weights.sum(axis=1, keepdims=True, dtype=np.float64)


def count_true(mask: Mask) -> NDArray[np.unsignedinteger]:
    """Along the second axis, in the narrowest type that holds the count, which is the quickest."""
    return mask.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(mask.shape[1]))


def batches(n_rows: int, values_per_row: int, size: int = _VALUES_PER_BATCH) -> Iterator[slice]:
    step = max(1, size // values_per_row)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def vote_totals(votes: Codes, n_classes: int, weights: Floats | None = None) -> NDArray[Any]:
    """The number or weight of each row's votes for each class."""
    cells = votes + np.arange(0, len(votes) * n_classes, n_classes)[:, None]
    flat_weights = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat_weights, len(votes) * n_classes).reshape(-1, n_classes)
