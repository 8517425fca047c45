"""What the three parts of a method must offer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Literal, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from pyeoc._saved import saved_as
from pyeoc._types import Floats
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.dynamic.region import Region

Need = Literal["features", "training_probabilities", "query_probabilities"]
PROBABILITIES: frozenset[Need] = frozenset({"training_probabilities", "query_probabilities"})
FEATURES: frozenset[Need] = frozenset({"features"})
EVERYTHING = FEATURES | PROBABILITIES

Regions = Iterator[tuple[slice | NDArray[np.intp], Region]]


class RegionFinder(Protocol):
    """Finds the training rows on which the members are judged for each query."""

    def __call__(self, reference: CompetenceSet, queries: Queries) -> Regions:
        """Yield positions among the queries with their `Region`, until each query has one."""


class Competence(Protocol):
    """Rates the members on a region. A plain function will do."""

    def __call__(self, region: Region) -> ArrayLike:
        """Return finite numbers of shape (n_queries, n_members); higher is better."""


class Choice(Protocol):
    """Picks the members that vote. A plain function will do."""

    def __call__(self, competence: Floats, region: Region) -> ArrayLike:
        """Return a mask shaped like `competence`, in which pruned members have -inf."""


class Part(BaseEstimator):
    """The base of a part that has parameters, or learns from the competence set.

    Attributes
    ----------
    needs : frozenset of str
        What the part reads besides votes: any of "features", "training_probabilities" and
        "query_probabilities". What no part needs is not computed. By default a part needs all
        three. So does a plain function, unless it has this attribute too.

    Examples
    --------
    >>> from pyeoc.dynamic import Method, Part
    >>> class Shrunk(Part):
    ...     def fit(self, reference):
    ...         self.accuracy_ = reference.hits.mean(axis=0)
    ...         return self
    ...
    ...     def __call__(self, region):
    ...         return (region.mean(region.hits) + self.accuracy_) / 2
    >>> method = Method(Shrunk())
    """

    needs: frozenset[Need] = EVERYTHING
    _saved: ClassVar[dict[str, str]] = saved_as()

    def fit(self, reference: CompetenceSet) -> Self:
        """Check the parameters and learn what the part needs.

        Parameters
        ----------
        reference : CompetenceSet
            The training rows and the members' out-of-sample outputs.

        Returns
        -------
        self : Part
            The fitted part.
        """
        return self
