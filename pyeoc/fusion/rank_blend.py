"""The weighted mean of the members' ranks, calibrated."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._log_odds import fit_weights, limit_rows, softmax, with_first_class
from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.outputs import LabelledOutputs, Outputs

_KNOTS = 257
_SHRINKAGE = 1.5
# Keeps the log odds of the lowest and highest ranks finite.
_MARGIN = 1 / _KNOTS


class RankAverage(FusionRule):
    """For two classes: the weighted mean of the members' ranks, mapped to a probability.

    Only the order of a member's probabilities counts, so badly calibrated members blend as well as
    the others. A rank is measured against the member's training outputs, so a row's answer does not
    depend on the other rows. A logistic fit turns the log odds of the mean rank into a probability.

    Parameters
    ----------
    classes : array-like, default=None
        Both classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    quantiles_, ranks_ : list of ndarray
        For each member, some of its training probabilities and their ranks, from 0 to 1.
    slope_ : float
        The slope of the logistic fit.
    intercepts_ : ndarray of shape (2,)
        Its constant terms. `FusionRule` lists the attributes of every rule.

    Examples
    --------
    >>> from pyeoc.fusion import RankAverage
    >>> outputs = {"timid": [0.01, 0.02, 0.03, 0.04] * 9, "bold": [0.1, 0.6, 0.7, 0.9] * 9}
    >>> rule = RankAverage().fit(outputs, [0, 0, 1, 1] * 9)
    >>> rule.predict({"timid": [0.04, 0.015], "bold": [0.65, 0.65]}).tolist()
    [1, 0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("quantiles_", "ranks_", "slope_", "intercepts_")
    input_kind = "probabilities"

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: LabelledOutputs) -> None:
        if training.outputs.n_classes != 2:
            raise ValueError(f"Ranks need two classes; got {training.outputs.n_classes}.")
        rows = limit_rows(training)
        maps = [_rank_map(column, rows.weights) for column in rows.outputs.probabilities[:, :, 1].T]
        self.quantiles_, self.ranks_ = map(list, zip(*maps, strict=True))
        scores = self._scores(rows.outputs)[:, None]
        slopes, self.intercepts_ = fit_weights(
            scores, rows.target, rows.weights, np.ones(1), _SHRINKAGE
        )
        self.slope_ = float(slopes[0])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        probabilities = softmax(self._scores(outputs) * self.slope_ + self.intercepts_)
        return probabilities if proba else probabilities.argmax(axis=1)

    def _scores(self, outputs: Outputs) -> NDArray[np.float64]:
        columns = outputs.probabilities[:, :, 1].T
        ranks = list(map(np.interp, columns, self.quantiles_, self.ranks_))
        mean = np.average(np.array(ranks).T.copy(), axis=1, weights=self.member_weight_)[:, None]
        return with_first_class(np.log((mean + _MARGIN) / (1 - mean + _MARGIN)))

    def _check_state(self) -> None:
        super()._check_state()
        require(len(self.quantiles_) == len(self.ranks_) == self._n_kept(), "a member lacks ranks")
        require(self.intercepts_.shape == self.classes_.shape == (2,), "it needs two classes")


def _rank_map(
    values: NDArray[Any], weights: NDArray[np.float64] | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Distinct values, evenly spread by rank, and their middle ranks."""
    distinct, places = np.unique(values, return_inverse=True)
    sizes = np.bincount(places, weights)
    distinct, sizes = distinct[sizes > 0], sizes[sizes > 0]
    ranks = (sizes.cumsum() - sizes / 2) / sizes.sum()
    kept = np.unique(ranks.searchsorted(np.linspace(0, 1, _KNOTS)).clip(max=len(ranks) - 1))
    return distinct[kept].astype(np.float64), ranks[kept]
