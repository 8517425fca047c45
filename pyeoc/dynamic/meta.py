"""META-DES: a classifier that predicts whether a member will be right."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import clone

from pyeoc import _core
from pyeoc._checks import check_count, check_number
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Mask
from pyeoc.dynamic.competence_set import CompetenceSet
from pyeoc.dynamic.parts import EVERYTHING, Part
from pyeoc.dynamic.region import Region, batches, count_true, vote_totals

Levels = NDArray[np.uint8]

_TOP_LEVEL = 10
_LEVEL_EDGES = np.linspace(0.1, 1, _TOP_LEVEL)


class MetaClassifier(Part):
    """The probability that a member is right on the query, as a second classifier predicts it.

    That classifier reads five sets of meta-features, each rounded down to tenths: whether the
    member is right on each neighbour; its probability for each neighbour's true class; its accuracy
    on them; whether it is right on each of the rows with the nearest output profiles; and its
    highest probability on the query. It learns from every pair of a member and a training row,
    whose neighbours are found outside the row's own group.

    Parameters
    ----------
    n_profiles : int, default=5
        The number of nearest output profiles.
    max_consensus : float, default=1.0
        Learn only from rows on which at most this fraction of the members vote for one class.
        All rows are used if there is no such row.
    estimator : classifier with predict_proba, default=None
        By default multinomial naive Bayes, which is fitted in bounded memory.

    Attributes
    ----------
    coef_ : ndarray of shape (n_meta_features,)
        The log-odds that naive Bayes adds for each tenth of a meta-feature.
    intercept_ : float
        Its prior log-odds.
    estimator_ : classifier or None
        The fitted `estimator`. None if naive Bayes is used.

    References
    ----------
    Cruz, Sabourin, Cavalcanti and Ren (2015). META-DES: a dynamic ensemble selection framework
    using meta-learning.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from pyeoc.dynamic import Above, MetaClassifier, Method
    >>> method = Method(MetaClassifier(estimator=LogisticRegression()), Above(0.5))
    """

    needs = EVERYTHING
    _saved: ClassVar[dict[str, str]] = saved_as(
        "n_neighbors_", "n_profiles_", "coef_", "intercept_", "estimator_"
    )

    def __init__(
        self, n_profiles: int = 5, *, max_consensus: float = 1.0, estimator: Any = None
    ) -> None:
        self.n_profiles = n_profiles
        self.max_consensus = max_consensus
        self.estimator = estimator

    def fit(self, reference: CompetenceSet) -> Self:
        n_others = len(reference.target) - int(np.bincount(reference.groups).max())
        if n_others == 0:
            raise ValueError("META-DES needs training rows from at least 2 groups; got 1.")
        if reference.n_neighbors is None:
            raise ValueError("n_neighbors must be an integer for META-DES.")
        self.n_neighbors_ = min(reference.n_neighbors, n_others)
        self.n_profiles_ = min(check_count("n_profiles", self.n_profiles), n_others)
        rows = self._training_rows(reference)
        hits = reference.hits[rows]
        self.estimator_ = None
        self.coef_, self.intercept_ = np.zeros(self._n_features), np.inf if hits.all() else -np.inf
        if hits.all() or not hits.any():
            return self
        if self.estimator is None:
            self._fit_naive_bayes(self._examples(reference, rows), hits)
        else:
            _core.require_memory(16.0 * hits.size * self._n_features, "The meta-features")
            table = np.vstack([_as_table(levels) for levels, _ in self._examples(reference, rows)])
            self.estimator_ = clone(self.estimator).fit(table, hits.ravel())
        return self

    def __call__(self, region: Region) -> Floats:
        if region.is_shared:
            raise ValueError("META-DES needs a region of each query's own nearest rows.")
        levels = self._meta_features(region)
        if self.estimator_ is not None:
            return self.estimator_.predict_proba(_as_table(levels))[:, 1].reshape(len(levels), -1)
        return expit(np.einsum("f,qfm->qm", self.coef_, levels) + self.intercept_)

    def _check_state(self) -> None:
        require(self.coef_.shape == (self._n_features,), "its coefficients are miscounted")
        require(not np.isnan(self.intercept_), "its intercept is not a number")
        model = self.estimator_
        require(model is None or hasattr(model, "predict_proba"), "its estimator is unusable")

    @property
    def _n_features(self) -> int:
        return 2 * self.n_neighbors_ + self.n_profiles_ + 2

    def _training_rows(self, reference: CompetenceSet) -> NDArray[np.intp]:
        limit = check_number("max_consensus", self.max_consensus, 0, 1)
        totals = vote_totals(reference.votes, len(reference.classes))
        disputed = totals.max(axis=1) / reference.votes.shape[1] <= limit
        return np.flatnonzero(disputed | ~disputed.any())

    def _examples(
        self, reference: CompetenceSet, rows: NDArray[np.intp]
    ) -> Iterator[tuple[Levels, Mask]]:
        for part in batches(len(rows), self.n_neighbors_ * reference.votes.shape[1]):
            queries = reference.as_queries(rows[part])
            distances, neighbors = reference.nearest_rows(queries, self.n_neighbors_)
            region = Region(reference, queries, neighbors, distances)
            yield self._meta_features(region), reference.hits[rows[part]]

    def _meta_features(self, region: Region) -> Levels:
        """Of shape (queries, meta-features, members), in tenths."""
        reference, k = region.reference, self.n_neighbors_
        hits = region.hits[:, :k]
        hit_levels = true_levels = hits * np.uint8(_TOP_LEVEL)
        if reference.probabilities is not None:
            true_levels = _levels(region.take(reference.true_probability)[:, :k])
        accuracy = _levels(np.arange(k + 1) / k).take(count_true(hits))
        similar = reference.nearest_profiles(region.queries, self.n_profiles_)[1]
        profile_levels = reference.hits.take(similar, axis=0) * np.uint8(_TOP_LEVEL)
        confidence = np.full(accuracy.shape, _TOP_LEVEL, np.uint8)
        if not region.queries.is_certain:
            highest = np.take_along_axis(region.probabilities, region.votes[:, :, None], axis=2)
            confidence = _levels(highest[:, :, 0])
        parts = [hit_levels, true_levels, accuracy[:, None], profile_levels, confidence[:, None]]
        return np.concatenate(parts, axis=1)

    def _fit_naive_bayes(self, examples: Iterator[tuple[Levels, Mask]], hits: Mask) -> None:
        right, total = np.zeros((2, self._n_features))
        for levels, is_right in examples:
            total += levels.sum(axis=0, dtype=np.uint32).sum(axis=1)
            right += (levels * is_right[:, None]).sum(axis=0, dtype=np.uint32).sum(axis=1)
        # Laplace smoothing adds 1 to each count.
        right, wrong = right + 1, total - right + 1
        self.coef_ = np.log(right / right.sum()) - np.log(wrong / wrong.sum())
        self.intercept_ = float(np.log(np.count_nonzero(hits) / np.count_nonzero(~hits)))


def _levels(values: NDArray[Any]) -> Levels:
    levels = np.zeros(values.shape, np.uint8)
    for edge in _LEVEL_EDGES:
        levels += values >= edge
    return levels


def _as_table(levels: Levels) -> Floats:
    return levels.swapaxes(1, 2).reshape(-1, levels.shape[1]) / _TOP_LEVEL
