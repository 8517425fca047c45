"""The labelled rows on which the members' competence is measured, and the rows to classify."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Mask
from pyeoc.neighbors import Neighbors, NeighborSearch
from pyeoc.outputs import Codes, Outputs, encode_known


@dataclass(frozen=True)
class Queries:
    """A batch of rows to classify, as a region receives it.

    Parameters
    ----------
    outputs : Outputs
        The members' outputs on the rows.
    points : ndarray of shape (n_queries, n_features) or None
        The rows in the region's features. None if the method needs no features.
    rows : ndarray of shape (n_queries,), default=None
        Their positions in the competence set, if they come from it.

    Examples
    --------
    A region of your own, which judges the members on all the training rows:

    >>> import numpy as np
    >>> from pyeoc.dynamic import LocalAccuracy, Method, Region
    >>> def everywhere(reference, queries):
    ...     yield slice(None), Region(reference, queries, np.arange(len(reference.target))[None])
    >>> method = Method(LocalAccuracy(), region=everywhere)
    """

    outputs: Outputs
    points: NDArray[Any] | None
    rows: NDArray[np.intp] | None = None

    @cached_property
    def is_certain(self) -> bool:
        """Whether every member gives its vote probability 1, as a fully grown tree does."""
        values, n_votes = self.outputs.values, self.outputs.n_samples * self.outputs.n_members
        if self.outputs.kind == "votes":
            return True
        return np.count_nonzero(values == 1) == n_votes == np.count_nonzero(values != 0)

    def take(self, which: slice | NDArray[np.intp]) -> "Queries":
        points, rows = (None if part is None else part[which] for part in (self.points, self.rows))
        return Queries(self.outputs.take_samples(which), points, rows)


@dataclass(eq=False)
class CompetenceSet:
    """The training rows, with the members' out-of-sample outputs on them.

    The literature calls it the dynamic selection set, or DSEL. A part of a method receives it in
    `fit`, and later as `region.reference`.

    Parameters
    ----------
    votes : ndarray of shape (n_samples, n_members)
        Each member's vote, as a position in `classes`.
    probabilities : ndarray of shape (n_samples, n_members, n_classes) or None
        None if the method reads none, or if every member gives its vote probability 1.
    target : ndarray of shape (n_samples,)
        The true classes, as positions in `classes`.
    classes : ndarray of shape (n_classes,)
        The labels.
    groups : ndarray of shape (n_samples,)
        Group numbers. Rows of one group depend on each other.
    search : NeighborSearch or None
        Over the region's features. None if the method reads no features.
    n_neighbors : int or None
        The size of a region; None for all rows.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.dynamic import DynamicEnsembleClassifier
    >>> model = DynamicEnsembleClassifier(random_state=0).fit(*load_wine(return_X_y=True))
    >>> len(model.competence_set_.hits)
    178
    """

    votes: Codes
    probabilities: NDArray[Any] | None
    target: Codes
    classes: NDArray[Any]
    groups: NDArray[np.int32]
    search: NeighborSearch | None
    n_neighbors: int | None

    _saved: ClassVar[dict[str, str]] = saved_as()

    @classmethod
    def of(
        cls,
        outputs: Outputs,
        labels: NDArray[Any],
        groups: NDArray[np.int32],
        points: NDArray[Any] | None,
        n_neighbors: int | None,
    ) -> Self:
        """From a pool's out-of-sample outputs, and the rows' labels, groups and features."""
        if outputs.n_classes < 2:
            raise ValueError("Dynamic selection needs at least 2 classes; got 1 class.")
        k = None if n_neighbors is None else min(n_neighbors, len(labels))
        return cls(
            # Precomputed outputs can be the caller's own array.
            outputs.votes.copy(),
            None if Queries(outputs, None).is_certain else outputs.probabilities.copy(),
            encode_known(labels, outputs.classes, "y"),
            outputs.classes,
            groups,
            None if points is None else NeighborSearch(k or 1).fit(points, groups=groups),
            k,
        )

    @cached_property
    def hits(self) -> Mask:
        """Whether each member is right on each row; of shape (n_samples, n_members)."""
        return self.votes == self.target[:, None]

    @cached_property
    def true_probability(self) -> Floats:
        """The probability that each member gives to each row's true class."""
        if self.probabilities is None:
            return self.hits.astype(np.float64)
        return self.probabilities[np.arange(len(self.target)), :, self.target].astype(np.float64)

    @property
    def points(self) -> NDArray[Any]:
        """The rows in the region's features."""
        assert self.search is not None
        return self.search.training_rows_

    @cached_property
    def _centered(self) -> tuple[Floats, Floats, Floats]:
        center = np.median(self.points.astype(np.float64), axis=0)
        points = self.points - center
        return center, points, np.einsum("sf,sf->s", points, points)

    @cached_property
    def _vote_search(self) -> _core.VoteSearch:
        return _core.VoteSearch(self.votes)

    @cached_property
    def _profile_searches(self) -> dict[int, NeighborSearch]:
        return {}

    def as_queries(self, rows: NDArray[np.intp]) -> Queries:
        """These rows as queries, which will not find their own groups."""
        return Queries(self._outputs().take_samples(rows), None, rows)

    def _outputs(self) -> Outputs:
        values = self.votes if self.probabilities is None else self.probabilities
        return Outputs(values, self.classes)

    def nearest_rows(self, queries: Queries, k: int) -> Neighbors:
        """Distances and positions of the k nearest rows in the region's features."""
        assert self.search is not None
        if queries.rows is None:
            return self.search.kneighbors(queries.points, k)
        return self.search.kneighbors_of_rows(queries.rows, k)

    def nearest_profiles(self, queries: Queries, k: int) -> Neighbors:
        """By the Euclidean distance between all members' probabilities, laid end to end."""
        outputs, rows = queries.outputs, queries.rows
        few_members = outputs.n_members <= _core.VoteSearch.MAX_MEMBERS
        if self.probabilities is None and few_members and queries.is_certain:
            # Each differing vote adds 2 to the squared distance, and votes are far fewer to read.
            left_out = None if rows is None else (self.groups, self.groups[rows])
            n_different, indices = self._vote_search.find(outputs.votes, k, left_out)
            return np.sqrt(2 * n_different), indices
        if k not in self._profile_searches:
            profiles = self._outputs().probabilities.reshape(len(self.target), -1)
            self._profile_searches[k] = NeighborSearch(k).fit(profiles, groups=self.groups)
        if rows is not None:
            return self._profile_searches[k].kneighbors_of_rows(rows)
        profiles = outputs.probabilities.reshape(outputs.n_samples, -1)
        return self._profile_searches[k].kneighbors(profiles)

    def squared_distances(self, queries: Queries, rows: NDArray[np.int64]) -> Floats:
        """From every query to each of these ascending rows, by one matrix product."""
        center, points, norms = self._centered
        if len(rows) < len(points):
            points, norms = points[rows], norms[rows]
        assert queries.points is not None
        centered = queries.points - center
        with np.errstate(over="ignore", invalid="ignore"):
            squared = (-2 * centered) @ points.T
            squared += norms
            squared += np.einsum("qf,qf->q", centered, centered)[:, None]
        if not np.isfinite(squared.max()):
            raise ValueError("A squared distance overflows float64. Scale the features down.")
        return np.maximum(squared, 0, out=squared)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _check_state(self) -> None:
        n, n_classes = len(self.target), len(self.classes)
        require(self.votes.ndim == 2 and len(self.votes) == len(self.groups) == n, "lengths differ")
        require(max(self.votes.max(), self.target.max()) < n_classes, "a class is out of range")
        require(self.search is None or len(self.points) == n, "the features lack rows")
        require(
            self._outputs().values.shape in (self.votes.shape, (*self.votes.shape, n_classes)),
            "the probabilities do not match the votes",
        )
