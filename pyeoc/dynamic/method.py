"""A method of dynamic selection, and the published ones by name."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone

from pyeoc._checks import check_choice
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Mask
from pyeoc.dynamic.choice import Above, Best, Top
from pyeoc.dynamic.competence import ImbalanceWeighted, LocalAccuracy, SimilarBehavior, Streak
from pyeoc.dynamic.competence_set import CompetenceSet
from pyeoc.dynamic.finders import Clusters, NearestProfiles, NearestRows
from pyeoc.dynamic.meta import MetaClassifier
from pyeoc.dynamic.parts import EVERYTHING, Choice, Competence, Need, RegionFinder
from pyeoc.dynamic.potential import Potential
from pyeoc.dynamic.region import Region

MODES = ("selection", "weighting", "hybrid")


class Method(BaseEstimator):
    """Where the members are judged, how, and which of them then vote.

    Parameters
    ----------
    competence : callable
        Takes a `Region` and returns an array of shape (n_queries, n_members); higher is better.
    choice : callable, default=None
        Takes that array and the region, and returns a mask of the members that vote. If it picks
        none for a row, all vote. By default, `Best(margin=0)`: all that tie for the highest.
    region : callable, default=None
        `NearestRows()`, which is the default, `NearestProfiles()`, `Clusters()` or your own.
    mode : {"selection", "weighting", "hybrid"}, default="selection"
        The chosen members vote equally; or all members vote in proportion to their competence;
        or the chosen do. A negative competence counts as 0, and if all are 0 they vote equally.

    Attributes
    ----------
    competence_, choice_, region_ : callable
        Copies of the parts. Those that have a `fit` method are fitted to the competence set.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from pyeoc.dynamic import Above, DynamicEnsembleClassifier, Method
    >>> def squared_accuracy(region):
    ...     return region.mean(region.hits) ** 2
    >>> method = Method(squared_accuracy, Above(0.25), mode="hybrid")
    >>> X, y = load_iris(return_X_y=True)
    >>> DynamicEnsembleClassifier(method=method, random_state=0).fit(X, y).predict(X[:2])
    array([0, 0])
    """

    _saved: ClassVar[dict[str, str]] = saved_as("competence_", "choice_", "region_")

    def __init__(
        self,
        competence: Competence,
        choice: Choice | None = None,
        region: RegionFinder | None = None,
        *,
        mode: str = "selection",
    ) -> None:
        self.competence = competence
        self.choice = choice
        self.region = region
        self.mode = mode

    @property
    def needs(self) -> frozenset[Need]:
        """What the parts read besides votes; see `Part`."""
        return frozenset().union(*(getattr(part, "needs", EVERYTHING) for part in self._parts()))

    def fit(self, reference: CompetenceSet) -> Self:
        """Fit copies of the parts. The classifier calls this.

        Parameters
        ----------
        reference : CompetenceSet
            The training rows and the members' out-of-sample outputs.

        Returns
        -------
        self : Method
            The fitted method.
        """
        parts = [clone(part, safe=False) for part in self._parts()]
        for part in parts:
            if hasattr(part, "fit"):
                part.fit(reference)
        self.competence_, self.choice_, self.region_ = parts
        return self

    def judge(self, region: Region, eligible: Mask) -> tuple[Floats, Floats]:
        """Return each member's competence and voting weight, which is 0 unless it is eligible."""
        shape = region.votes.shape
        competence = _per_member("competence", self.competence_(region), np.float64, shape)
        if not np.isfinite(competence).all():
            raise ValueError("The method's competence returned NaN or infinity.")
        chosen = eligible
        if self.mode != "weighting":
            ranked = competence if eligible.all() else np.where(eligible, competence, -np.inf)
            picked = _per_member("choice", self.choice_(ranked, region), np.bool_, shape)
            chosen = _or_else(picked & eligible, eligible)
        weights = chosen.astype(np.float64)
        if self.mode != "selection":
            weights = _or_else(np.maximum(competence, 0) * weights, weights)
        return np.broadcast_to(competence, shape), np.broadcast_to(weights, shape)

    def _check_state(self) -> None:
        parts = (*self._parts(), self.competence_, self.choice_, self.region_)
        require(all(map(callable, parts)), "a part is missing")

    def _parts(self) -> tuple[Competence, Choice, RegionFinder]:
        check_choice("mode", self.mode, MODES)
        choice = Best(margin=0) if self.choice is None else self.choice
        parts = (self.competence, choice, NearestRows() if self.region is None else self.region)
        for name, part in zip(("competence", "choice", "region"), parts, strict=True):
            if not callable(part) or isinstance(part, type):
                raise ValueError(f"{name} must be a function or a part's instance; got {part!r}.")
        return parts


def _per_member(part: str, values: ArrayLike, dtype: type, shape: tuple[int, ...]) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(values, dtype)
    if array.shape not in (shape, (1, shape[1])):
        raise ValueError(f"The method's {part} must return shape {shape}; got {array.shape}.")
    return array


def _or_else(values: NDArray[Any], fallback: NDArray[Any]) -> NDArray[Any]:
    """`values`, changed in place so that rows of zeros take the fallback's."""
    empty = np.flatnonzero(~values.any(axis=1))
    values[empty] = np.broadcast_to(fallback, values.shape)[empty]
    return values


_PUBLISHED = {
    "knora_e": Method(Streak(), Best(margin=0)),
    "knora_u": Method(LocalAccuracy(), Above(0), mode="hybrid"),
    "knop": Method(LocalAccuracy(), Above(0), NearestProfiles(), mode="hybrid"),
    "meta_des": Method(MetaClassifier(), Above(0.5)),
    "des_p": Method(LocalAccuracy(), Above("chance")),
    "des_knn": Method(LocalAccuracy(), Top(0.5, 0.3)),
    "des_clustering": Method(LocalAccuracy(), Top(0.5, 0.33), Clusters()),
    "des_mi": Method(ImbalanceWeighted(), Top(0.4)),
    "rrc": Method(Potential("randomized_reference"), Above("chance")),
    "des_kl": Method(Potential("signed_entropy"), Above(0)),
    "exponential": Method(Potential("exponential"), Above(0)),
    "logarithmic": Method(Potential("logarithmic"), Above("chance")),
    "minimum_difference": Method(Potential("minimum_difference"), Above(0)),
    "ola": Method(LocalAccuracy(), Best()),
    "lca": Method(LocalAccuracy(by_class=True), Best()),
    "mla": Method(LocalAccuracy(by_class=True, by_distance=True), Best()),
    "mcb": Method(SimilarBehavior(), Best()),
    "rank": Method(Streak(), Best()),
    "a_priori": Method(LocalAccuracy(by_distance=True, soft=True), Best()),
    "a_posteriori": Method(LocalAccuracy(by_class=True, by_distance=True, soft=True), Best()),
}
METHODS = tuple(_PUBLISHED)


def get_method(name: str) -> Method:
    """Return a published method, whose parts and parameters can then be changed.

    Parameters
    ----------
    name : str
        One of `METHODS`.

    Returns
    -------
    method : Method
        A new copy.

    Examples
    --------
    >>> from pyeoc.dynamic import get_method
    >>> get_method("des_mi").set_params(choice__fraction=0.2)
    Method(choice=Top(fraction=0.2), competence=ImbalanceWeighted())
    """
    return clone(_PUBLISHED[check_choice("method", name, METHODS)])
