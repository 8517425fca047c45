"""The probabilistic competences: a value on each training row, spread by a Gaussian potential."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc, entr

from pyeoc._checks import check_choice
from pyeoc._saved import saved_as
from pyeoc._types import Floats
from pyeoc.dynamic.competence_set import CompetenceSet
from pyeoc.dynamic.parts import Need, Part
from pyeoc.dynamic.region import Region, batches
from pyeoc.outputs import Codes

# Takes probabilities of shape (outputs, classes) and each output's true class.
Source = Callable[[Floats, Codes], Floats]

_INTEGRATION_POINTS = 20
# Smaller potentials are raised to this, since subnormal numbers slow the product many times over.
_MIN_LOG_POTENTIAL = -500.0


def _of_true_class(values: Floats, target: Codes) -> Floats:
    return values[np.arange(len(target)), target]


def _sign(probabilities: Floats, target: Codes) -> Floats:
    return np.where(probabilities.argmax(axis=1) == target, 1.0, -1.0)


def _relative_entropy(probabilities: Floats) -> Floats:
    return entr(probabilities).sum(axis=1) / np.log(probabilities.shape[1])


def _signed_entropy(probabilities: Floats, target: Codes) -> Floats:
    return _sign(probabilities, target) + _relative_entropy(probabilities)


def _signed_divergence(probabilities: Floats, target: Codes) -> Floats:
    return _sign(probabilities, target) * (1 - _relative_entropy(probabilities))


def _exponential(probabilities: Floats, target: Codes) -> Floats:
    true = np.minimum(_of_true_class(probabilities, target), 1)
    with np.errstate(divide="ignore"):
        odds = true / (1 - true)
    return 1 - np.exp2(1 - (probabilities.shape[1] - 1) * odds)


def _logarithmic(probabilities: Floats, target: Codes) -> Floats:
    return 2 * _of_true_class(probabilities, target) ** (1 / np.log2(probabilities.shape[1])) - 1


def _minimum_difference(probabilities: Floats, target: Codes) -> Floats:
    is_true = np.arange(probabilities.shape[1]) == target[:, None]
    return _of_true_class(probabilities, target) - np.where(is_true, 0, probabilities).max(axis=1)


@lru_cache(maxsize=1)
def _beta_table(n_classes: int) -> Floats:
    """For evenly spaced means, the beta distribution function at the integration points."""
    a = np.linspace(0, n_classes, max(4096, 64 * n_classes) + 1)[:, None]
    tiny = 1e-20
    points = np.linspace(0, 1, _INTEGRATION_POINTS)
    return betainc(np.maximum(a, tiny), np.maximum(n_classes - a, tiny), points)


def _randomized_reference(probabilities: Floats, target: Codes) -> Floats:
    """The chance that the true class draws highest, if each draws from a beta distribution."""
    # Interpolating a table is many times quicker than the incomplete beta function itself.
    table = _beta_table(probabilities.shape[1])
    position = probabilities * (len(table) - 1)
    below = np.minimum(position.astype(np.intp), len(table) - 2)
    fraction = np.minimum(position - below, 1)[:, :, None]
    cumulative = table[below] * (1 - fraction) + table[below + 1] * fraction
    others_lower = (cumulative[:, :, 1:] + cumulative[:, :, :-1]) / 2
    others_lower[np.arange(len(target)), target] = 1
    return (np.diff(_of_true_class(cumulative, target)) * others_lower.prod(axis=1)).sum(axis=1)


SOURCES: dict[str, Source] = {
    "randomized_reference": _randomized_reference,
    "signed_entropy": _signed_entropy,
    "signed_divergence": _signed_divergence,
    "exponential": _exponential,
    "logarithmic": _logarithmic,
    "minimum_difference": _minimum_difference,
}


class Potential(Part):
    """The mean of a member's source competence on the region, weighted by exp(-distance²).

    The source competence rates a member's probabilities on one training row.

    Parameters
    ----------
    source : str or callable, default="randomized_reference"
        One of "randomized_reference", "signed_entropy", "signed_divergence", "exponential",
        "logarithmic" and "minimum_difference". Or a function of probabilities of shape
        (n, n_classes) and the n true classes' positions, which returns n values.

    Attributes
    ----------
    sources_ : ndarray of shape (n_samples, n_members)
        The source competences.

    References
    ----------
    Woloszynski and Kurzynski (2011). A probabilistic model of classifier competence for dynamic
    ensemble selection.

    Antosik and Kurzynski (2011). New measures of classifier competence: heuristics and application
    to the design of multiple classifier systems.

    Examples
    --------
    >>> from pyeoc.dynamic import Above, Method, Potential
    >>> method = Method(Potential("signed_divergence"), Above(0))
    """

    needs: frozenset[Need] = frozenset({"training_probabilities"})
    _saved: ClassVar[dict[str, str]] = saved_as("sources_")

    def __init__(self, source: str | Source = "randomized_reference") -> None:
        self.source = source

    def fit(self, reference: CompetenceSet) -> Self:
        source = self.source
        if not callable(source):
            source = SOURCES[check_choice("source", source, SOURCES)]
        n_members, n_classes = reference.votes.shape[1], len(reference.classes)
        target = np.repeat(reference.target, n_members)
        if reference.probabilities is None:
            sources = _rate_votes(source, reference.votes.ravel(), target, n_classes)
        else:
            outputs = reference.probabilities.reshape(-1, n_classes)
            sources = _rate(source, outputs.__getitem__, target, n_classes)
        self.sources_ = sources.reshape(-1, n_members)
        return self

    def __call__(self, region: Region) -> Floats:
        squared = region.squared_distances()
        # Dividing by the nearest row's potential leaves the mean as it is, and prevents 0 / 0.
        logs = np.subtract(squared.min(axis=1, keepdims=True), squared, out=squared)
        potentials = np.exp(np.maximum(logs, _MIN_LOG_POTENTIAL, out=logs), out=logs)
        return region.mean(region.take(self.sources_), potentials)


def _rate(
    source: Source, outputs_at: Callable[[slice], NDArray[Any]], target: Codes, n_classes: int
) -> Floats:
    parts = batches(len(target), 8 * _INTEGRATION_POINTS * n_classes)
    return np.concatenate([source(outputs_at(p).astype(np.float64), target[p]) for p in parts])


def _rate_votes(source: Source, votes: Codes, target: Codes, n_classes: int) -> Floats:
    """Rates each distinct pair of a vote and a true class once."""
    pairs, distinct = pd.factorize(votes.astype(np.intp) * n_classes + target)
    voted, true = np.divmod(distinct, n_classes)
    rated = _rate(source, lambda part: voted[part, None] == np.arange(n_classes), true, n_classes)
    return rated[pairs]
