"""The weighted mean of the members' ranks, calibrated."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._log_odds import limit_rows, with_first_class
from pyeoc._saved import require, saved_as
from pyeoc.fusion.scaled_scores import ScaledScores
from pyeoc.outputs import LabelledOutputs, Outputs

_KNOTS = 257
# Keeps the log odds of the lowest and highest ranks finite.
_MARGIN = 1 / _KNOTS


class RankAverage(ScaledScores):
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

    _saved: ClassVar[dict[str, str]] = saved_as("quantiles_", "ranks_")

    def _learn(self, training: LabelledOutputs) -> None:
        if training.outputs.n_classes != 2:
            raise ValueError(f"Ranks need two classes; got {training.outputs.n_classes}.")
        rows = limit_rows(training)
        maps = [_rank_map(column, rows.weights) for column in rows.outputs.probabilities[:, :, 1].T]
        self.quantiles_, self.ranks_ = map(list, zip(*maps, strict=True))
        super()._learn(rows)

    def _scores(self, outputs: Outputs) -> NDArray[np.float64]:
        mean = np.zeros(outputs.n_samples)
        for member, fraction in enumerate(self._member_fractions()):
            column = outputs.probabilities[:, member, 1].copy()
            # Sorting and then interpolating takes a third of the time of interpolating alone.
            order = column.argsort()
            ranks = np.interp(column[order], self.quantiles_[member], self.ranks_[member])
            mean[order] += fraction * ranks
        return with_first_class(np.log((mean + _MARGIN) / (1 - mean + _MARGIN))[:, None])

    def _check_state(self) -> None:
        super()._check_state()
        require(len(self.classes_) == 2, "it needs two classes")
        shapes, wanted = ([one.shape for one in part] for part in (self.ranks_, self.quantiles_))
        require(shapes == wanted and len(shapes) == self._n_kept(), "a member lacks ranks")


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
