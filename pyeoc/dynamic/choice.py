"""Ways to pick the members that vote, given their competence."""

from math import ceil, floor
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_number
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Mask
from pyeoc.dynamic.competence_set import CompetenceSet
from pyeoc.dynamic.parts import Need, Part
from pyeoc.dynamic.region import Region, count_true

# Competences this close are equal, so that rounding does not decide between members.
_TOLERANCE = 1e-12


class Best(Part):
    """The most competent member, or all that come near it.

    Parameters
    ----------
    margin : float, default=None
        If None, one member is chosen: the first of those that tie. Otherwise all are chosen whose
        competence is within this margin of the highest.

    Examples
    --------
    >>> from pyeoc.dynamic import Best, LocalAccuracy, Method
    >>> ola_with_ties_voting = Method(LocalAccuracy(), Best(margin=0))
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(self, margin: float | None = None) -> None:
        self.margin = margin

    def fit(self, reference: CompetenceSet) -> Self:
        if self.margin is not None:
            check_number("margin", self.margin)
        return self

    def __call__(self, competence: Floats, region: Region) -> Mask:
        near = competence >= competence.max(axis=1, keepdims=True) - (self.margin or 0) - _TOLERANCE
        if self.margin is not None:
            return near
        first = np.zeros_like(near)
        first[np.arange(len(near)), near.argmax(axis=1)] = True
        return first


class Above(Part):
    """The members whose competence exceeds a threshold.

    Parameters
    ----------
    threshold : float or "chance", default=0.0
        "chance" is 1 / n_classes, the accuracy of a random guess.

    Examples
    --------
    >>> from pyeoc.dynamic import Above, LocalAccuracy, Method
    >>> des_p = Method(LocalAccuracy(), Above("chance"))
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as("threshold_")

    def __init__(self, threshold: float | str = 0.0) -> None:
        self.threshold = threshold

    def fit(self, reference: CompetenceSet) -> Self:
        threshold = 1 / len(reference.classes) if self.threshold == "chance" else self.threshold
        self.threshold_ = check_number("threshold", threshold, -np.inf)
        return self

    def __call__(self, competence: Floats, region: Region) -> Mask:
        return competence > self.threshold_ + _TOLERANCE

    def _check_state(self) -> None:
        check_number("threshold_", self.threshold_, -np.inf)


class Top(Part):
    """A fixed fraction of the members: the most competent, and of those the most diverse.

    Ties go to the earlier member.

    Parameters
    ----------
    fraction : float, default=0.5
        The most competent members to keep, as a fraction of the pool, rounded down but at least 1.
    diverse_fraction : float, default=None
        If given, keep of those only this fraction of the pool, rounded up: the members with the
        fewest double faults on the region, summed over all other members.

    References
    ----------
    Soares, Santana, Canuto and de Souto (2006). Using accuracy and diversity to select classifiers
    to build ensembles.

    Examples
    --------
    >>> from pyeoc.dynamic import LocalAccuracy, Method, Top
    >>> des_knn = Method(LocalAccuracy(), Top(0.5, diverse_fraction=0.3))
    """

    needs: frozenset[Need] = frozenset()
    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(self, fraction: float = 0.5, diverse_fraction: float | None = None) -> None:
        self.fraction = fraction
        self.diverse_fraction = diverse_fraction

    def fit(self, reference: CompetenceSet) -> Self:
        fraction = check_number("fraction", self.fraction, 0, 1)
        if self.diverse_fraction is not None:
            check_number("diverse_fraction", self.diverse_fraction, 0, fraction)
        return self

    def __call__(self, competence: Floats, region: Region) -> Mask:
        n_members = competence.shape[1]
        # Rounding first keeps a product such as 0.29 * 100 from falling short of 29.
        competent = _highest(competence, floor(round(self.fraction * n_members, 9)))
        if self.diverse_fraction is None:
            return competent
        diversity = np.where(competent & (competence > -np.inf), -_double_faults(region), -np.inf)
        return competent & _highest(diversity, ceil(round(self.diverse_fraction * n_members, 9)))


def _highest(values: Floats, count: int) -> Mask:
    count = max(count, 1)
    last = np.partition(values, -count, axis=1)[:, -count, None]
    above = values > last + _TOLERANCE
    tied = ~above & (values >= last - _TOLERANCE)
    places = (count - count_true(above).astype(np.int32))[:, None]
    return above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= places))


def _double_faults(region: Region) -> NDArray[Any]:
    """A member's error on a row is a double fault with each other member that errs there."""
    misses = ~region.hits
    return np.einsum("qk,qkm->qm", misses.sum(axis=2) - 1.0, misses)


def frienemy_pruning(region: Region) -> Mask:
    """The members that are right on two neighbours of different classes; all, if none is."""
    labels = region.labels[:, :, None]
    highest = (region.hits * labels).max(axis=1)
    lowest = ~(region.hits * ~labels).max(axis=1)
    crosses = lowest < highest
    return crosses | ~crosses.any(axis=1, keepdims=True)
