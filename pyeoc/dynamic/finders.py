"""Three ways to find a query's region of competence."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._blas import thread_pools
from pyeoc._checks import check_count, draw_seed
from pyeoc._saved import require, saved_as
from pyeoc._types import Seed
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.dynamic.parts import FEATURES, PROBABILITIES, Part, Regions
from pyeoc.dynamic.region import Region, batches
from pyeoc.neighbors import Neighbors, NeighborSearch

# Few enough that the arrays of a method stay in the processor's cache.
_HITS_PER_REGION = 1 << 18


class NearestRows(Part):
    """The training rows nearest to the query in the region's features.

    The classifier's `n_neighbors` says how many, and None means all.

    Examples
    --------
    >>> from pyeoc.dynamic import LocalAccuracy, Method, NearestRows
    >>> method = Method(LocalAccuracy(), region=NearestRows())
    """

    needs = FEATURES
    _saved: ClassVar[dict[str, str]] = saved_as()

    def __call__(self, reference: CompetenceSet, queries: Queries) -> Regions:
        if reference.n_neighbors is not None:
            return _own_regions(reference, queries, reference.nearest_rows)
        everyone = np.arange(queries.outputs.n_samples)
        return _shared_regions(reference, queries, everyone, np.arange(len(reference.target)))


class NearestProfiles(Part):
    """The training rows whose output profiles are nearest to the query's.

    A row's output profile is all the members' probabilities for it, laid end to end. The features
    are not read, so this region suits any input that the pool accepts, such as text.

    References
    ----------
    Cavalin, Sabourin and Suen (2013). Dynamic selection approaches for multiple classifier systems.

    Examples
    --------
    >>> from pyeoc.dynamic import LocalAccuracy, Method, NearestProfiles
    >>> method = Method(LocalAccuracy(), region=NearestProfiles())
    """

    needs = PROBABILITIES
    _saved: ClassVar[dict[str, str]] = saved_as()

    def fit(self, reference: CompetenceSet) -> Self:
        if reference.n_neighbors is None:
            raise ValueError("n_neighbors must be an integer for a region of output profiles.")
        return self

    def __call__(self, reference: CompetenceSet, queries: Queries) -> Regions:
        return _own_regions(reference, queries, reference.nearest_profiles)


class Clusters(Part):
    """The training rows of the query's k-means cluster.

    Parameters
    ----------
    n_clusters : int, default=5
        Fewer are made if there are fewer distinct rows.
    random_state : int, RandomState, Generator or None, default=None
        Seeds k-means. If None, the classifier's `random_state` does.

    Attributes
    ----------
    centers_ : NeighborSearch
        Over the clusters' centres.
    labels_ : ndarray of shape (n_samples,)
        Each training row's cluster.

    Examples
    --------
    >>> from pyeoc.dynamic import Clusters, LocalAccuracy, Method
    >>> method = Method(LocalAccuracy(), region=Clusters(n_clusters=8))
    """

    needs = FEATURES
    _saved: ClassVar[dict[str, str]] = saved_as("centers_", "labels_")

    def __init__(self, n_clusters: int = 5, *, random_state: Seed = None) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, reference: CompetenceSet) -> Self:
        # Importing k-means takes longer than most methods take to fit.
        from sklearn.cluster import KMeans

        points = reference.points
        projection = np.random.RandomState(0).rand(points.shape[1])
        n_distinct = len(np.unique(np.einsum("sf,f->s", points, projection)))
        n_clusters = min(check_count("n_clusters", self.n_clusters), n_distinct)
        k_means = KMeans(n_clusters, random_state=draw_seed(self.random_state) % 2**32)
        # Its threads would spin on a busy machine, and its rounding depends on their number.
        with thread_pools().limit(limits=1):
            k_means.fit(points)
        occupied, self.labels_ = np.unique(k_means.labels_, return_inverse=True)
        self.centers_ = NeighborSearch(1).fit(k_means.cluster_centers_[occupied])
        return self

    def __call__(self, reference: CompetenceSet, queries: Queries) -> Regions:
        clusters = self.centers_.kneighbors(queries.points)[1][:, 0]
        for cluster in np.unique(clusters):
            inside = np.flatnonzero(clusters == cluster)
            rows = np.flatnonzero(self.labels_ == cluster)
            yield from _shared_regions(reference, queries, inside, rows)

    def _check_state(self) -> None:
        clusters = np.arange(len(self.centers_.training_rows_))
        require(np.array_equal(np.unique(self.labels_), clusters), "a cluster has no rows")


def _own_regions(
    reference: CompetenceSet, queries: Queries, find: Callable[[Queries, int], Neighbors]
) -> Regions:
    k = reference.n_neighbors
    assert k is not None
    positions = np.arange(queries.outputs.n_samples)
    for searched in batches(len(positions), k):
        batch, which = queries.take(searched), positions[searched]
        distances, neighbors = find(batch, k)
        for part in batches(len(which), k * reference.votes.shape[1], _HITS_PER_REGION):
            yield which[part], Region(reference, batch.take(part), neighbors[part], distances[part])


def _shared_regions(
    reference: CompetenceSet, queries: Queries, which: NDArray[np.intp], rows: NDArray[np.int64]
) -> Regions:
    for part in batches(len(which), len(rows) + reference.votes.shape[1]):
        yield which[part], Region(reference, queries.take(which[part]), rows[None])
