"""Competences that count or average a member's results on the region."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_flag, check_number
from pyeoc._saved import saved_as
from pyeoc._types import Floats
from pyeoc.dynamic.competence_set import CompetenceSet
from pyeoc.dynamic.parts import Need, Part
from pyeoc.dynamic.region import Region, count_true

# A neighbour at distance 0 counts as if it were this near, and so outweighs all others.
_MIN_DISTANCE = 1e-10


class LocalAccuracy(Part):
    """A member's accuracy on the region, in the variants that five methods use.

    Parameters
    ----------
    by_class : bool, default=False
        Count only the neighbours whose true class is the member's vote on the query. The
        competence is 0 if there are none.
    by_distance : bool, default=False
        Weigh each neighbour by 1 / distance.
    soft : bool, default=False
        Average the probability given to the true class, in place of 1 for right and 0 for wrong.

    References
    ----------
    Woods, Kegelmeyer and Bowyer (1997). Combination of multiple classifiers using local accuracy
    estimates.

    Giacinto and Roli (1999). Methods for dynamic classifier selection.

    Examples
    --------
    >>> from pyeoc.dynamic import Best, LocalAccuracy, Method
    >>> lca = Method(LocalAccuracy(by_class=True), Best())
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self, *, by_class: bool = False, by_distance: bool = False, soft: bool = False
    ) -> None:
        self.by_class = by_class
        self.by_distance = by_distance
        self.soft = soft

    @property
    def needs(self) -> frozenset[Need]:  # type: ignore[override]
        return frozenset({"training_probabilities"} if self.soft else ())

    def fit(self, reference: CompetenceSet) -> Self:
        for name, value in self.get_params().items():
            check_flag(name, value)
        return self

    def __call__(self, region: Region) -> Floats:
        reference = region.reference
        soft = self.soft and reference.probabilities is not None
        values = region.take(reference.true_probability) if soft else region.hits
        weights = 1 / np.maximum(region.distances, _MIN_DISTANCE) if self.by_distance else None
        if self.by_class:
            return _mean_in_voted_class(region, values, weights)
        return region.mean(values, weights)


def _mean_in_voted_class(region: Region, values: NDArray[Any], weights: Floats | None) -> Floats:
    n_queries, n_members = region.votes.shape
    sums, totals = np.zeros((2, n_queries, n_members))
    # A neighbour at a time, so that a large region takes no more memory.
    for j in range(values.shape[1]):
        counted = region.votes == region.labels[:, j, None]
        weight = counted if weights is None else counted * weights[:, j, None]
        sums += weight * values[:, j]
        totals += weight
    return sums / np.maximum(totals, np.finfo(np.float64).tiny)


class Streak(Part):
    """How many neighbours in a row a member gets right, starting from the nearest.

    References
    ----------
    Sabourin, Mitiche, Thomas and Nagy (1993). Classifier combination for hand-printed digit
    recognition.

    Ko, Sabourin and Britto (2008). From dynamic classifier selection to dynamic ensemble selection.

    Examples
    --------
    >>> from pyeoc.dynamic import Best, Method, Streak
    >>> knora_e = Method(Streak(), Best(margin=0))
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as()

    def __call__(self, region: Region) -> NDArray[np.unsignedinteger]:
        nearest_first = region.neighbors
        if region.is_shared:
            nearest_first = nearest_first[0, region.distances.argsort(axis=1, kind="stable")]
        unbroken = np.ones(region.votes.shape, bool)
        lengths = np.zeros(unbroken.shape, np.min_scalar_type(nearest_first.shape[1]))
        for rows in nearest_first.T:
            unbroken &= region.reference.hits.take(rows, axis=0)
            if not unbroken.any():
                break
            lengths += unbroken
        return lengths


class SimilarBehavior(Part):
    """Accuracy on the neighbours on which the pool voted much as it votes on the query.

    Parameters
    ----------
    threshold : float, default=0.7
        A neighbour counts if more than this fraction of the members vote alike on it and on the
        query. If none does, all count.

    References
    ----------
    Giacinto and Roli (2001). Dynamic classifier selection based on multiple classifier behaviour.

    Examples
    --------
    >>> from pyeoc.dynamic import Best, Method, SimilarBehavior
    >>> mcb = Method(SimilarBehavior(threshold=0.9), Best())
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(self, threshold: float = 0.7) -> None:
        self.threshold = threshold

    def fit(self, reference: CompetenceSet) -> Self:
        check_number("threshold", self.threshold, 0, 1)
        return self

    def __call__(self, region: Region) -> Floats:
        votes = region.take(region.reference.votes).swapaxes(0, 1)
        alike = np.stack([count_true(each == region.votes) for each in votes], axis=1)
        similar = alike / region.votes.shape[1] > self.threshold
        similar[~similar.any(axis=1)] = True
        return region.mean(region.hits, similar.astype(np.float32))


class ImbalanceWeighted(Part):
    """Accuracy on the region, in which the neighbours of rare classes count for more.

    Parameters
    ----------
    alpha : float, default=0.9
        A neighbour whose class has n training rows weighs 1 / (1 + exp(alpha n)).

    References
    ----------
    García, Zhang, Altalhi, Alshomrani and Herrera (2018). Dynamic ensemble selection for
    multi-class imbalanced datasets.

    Examples
    --------
    >>> from pyeoc.dynamic import ImbalanceWeighted, Method, Top
    >>> des_mi = Method(ImbalanceWeighted(alpha=0.01), Top(0.4))
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as("log_weights_")

    def __init__(self, alpha: float = 0.9) -> None:
        self.alpha = alpha

    def fit(self, reference: CompetenceSet) -> Self:
        sizes = np.bincount(reference.target)
        # The weights themselves underflow once a class has 800 rows.
        self.log_weights_ = -np.logaddexp(0, check_number("alpha", self.alpha) * sizes)
        return self

    def __call__(self, region: Region) -> Floats:
        logs = self.log_weights_[region.labels]
        return region.mean(region.hits, np.exp(logs - logs.max(axis=1, keepdims=True)))
