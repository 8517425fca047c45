"""scikit-learn's metrics of labels, for a whole stack of confusion matrices at once.

Each function takes the labels and then the metric's own keywords. It returns a formula for arrays
of shape (ensembles, true classes, predicted classes), or None for a setting that it lacks.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from pyeoc._types import Floats

Formula = Callable[[Floats], Floats]
# The numerator and denominator of a class's score, from its hits and its true and predicted totals.
Ratio = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]


class Labels(NamedTuple):
    classes: NDArray[Any]
    in_truth: NDArray[np.bool_]

    def occurring(self, predicted_totals: Floats) -> NDArray[np.bool_]:
        """scikit-learn knows only the classes that are in the truth or in the predictions."""
        return self.in_truth | (predicted_totals > 0)


def _totals(confusion: Floats) -> tuple[Floats, Floats, Floats]:
    return np.einsum("eii->ei", confusion), confusion.sum(axis=2), confusion.sum(axis=1)


def _divide(numerator: Floats, denominator: Floats, otherwise: float) -> Floats:
    out = np.full(np.shape(denominator), otherwise, dtype=np.float64)
    return np.divide(numerator, denominator, out=out, where=denominator > 0)


def _matthews(known: Labels) -> Formula:
    def formula(confusion: Floats) -> Floats:
        hits, true, predicted = _totals(confusion)

        def spread(totals: Floats) -> Floats:
            return (totals * (totals.sum(axis=1, keepdims=True) - totals)).sum(axis=1)

        covariance = hits.sum(axis=1) * true.sum(axis=1) - (true * predicted).sum(axis=1)
        return _divide(covariance, np.sqrt(spread(true) * spread(predicted)), 0)

    return formula


def _kappa(known: Labels, weights: str | None = None) -> Formula:
    order = np.argsort(known.classes)

    def formula(confusion: Floats) -> Floats:
        _, true, predicted = _totals(confusion)
        ranks = np.empty_like(true)
        ranks[:, order] = known.occurring(predicted)[:, order].cumsum(axis=1)
        distances = np.abs(ranks[:, :, None] - ranks[:, None, :])
        penalties = distances ** (2 if weights == "quadratic" else 1) if weights else distances > 0
        expected = np.einsum("eij,ei,ej->e", penalties, true, predicted) / true.sum(axis=1)
        return 1 - _divide((penalties * confusion).sum(axis=(1, 2)), expected, np.nan)

    return formula


def _averaged(ratio: Ratio) -> Callable[..., Formula | None]:
    """A score of each class against the rest, with scikit-learn's ways of averaging."""

    def make(
        known: Labels,
        labels: Sequence[Any] | None = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        zero_division: Any = "warn",
    ) -> Formula | None:
        names = known.classes.tolist()
        listed = [pos_label] if average == "binary" else None if labels is None else list(labels)
        if zero_division not in ("warn", 0, 1) or not set(listed or ()) <= set(names):
            return None
        undefined = float(zero_division == 1)
        repeats = None if listed is None else np.array([listed.count(name) for name in names])

        def formula(confusion: Floats) -> Floats:
            hits, true, predicted = _totals(confusion)
            numerator, denominator = ratio(hits, true, predicted)
            counted = known.occurring(predicted) if repeats is None else repeats + 0 * true
            if average == "micro":
                parts = (counted * numerator).sum(axis=1), (counted * denominator).sum(axis=1)
                return _divide(*parts, undefined)
            weights = counted * true if average == "weighted" else counted
            scores = _divide(numerator, denominator, undefined)
            return _divide((weights * scores).sum(axis=1), weights.sum(axis=1), undefined)

        return formula

    return make


def _f_beta(known: Labels, beta: float = 1.0, **options: Any) -> Formula | None:
    def ratio(hits: Floats, true: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        return (1 + beta**2) * hits, beta**2 * true + predicted

    return _averaged(ratio)(known, **options) if np.isfinite(beta) else None


_AVERAGING = frozenset({"labels", "pos_label", "average", "zero_division"})

# For each function, the maker of its formula and the keywords which that takes.
FORMULAS: dict[Any, tuple[Callable[..., Formula | None], frozenset[str]]] = {
    metrics.matthews_corrcoef: (_matthews, frozenset()),
    metrics.cohen_kappa_score: (_kappa, frozenset({"weights"})),
    metrics.f1_score: (_f_beta, _AVERAGING),
    metrics.fbeta_score: (_f_beta, _AVERAGING | {"beta"}),
    metrics.precision_score: (_averaged(lambda hits, true, said: (hits, said)), _AVERAGING),
    metrics.recall_score: (_averaged(lambda hits, true, said: (hits, true)), _AVERAGING),
    metrics.jaccard_score: (
        _averaged(lambda hits, true, said: (hits, true + said - hits)),
        _AVERAGING,
    ),
}
