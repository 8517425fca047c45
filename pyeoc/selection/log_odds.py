"""Weights for a blend of log odds."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_number
from pyeoc._log_odds import cross_entropy, fit_weights, floored_logs, limit_rows
from pyeoc._saved import saved_as
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.base import BaseSelector
from pyeoc.selection.problem import SearchResult
from pyeoc.selection.progress import Progress

# A lighter member changes next to nothing, and would still have to be run.
_MIN_FRACTION_OF_HEAVIEST = 0.03
_SHRINKAGE_FACTORS = (1, 0.2, 5)


class LogOddsSelector(BaseSelector):
    """Weights the members for `LogOddsAverage`, and drops those that add nothing.

    The weights of the members' log probabilities minimise the log loss of their softmax. They may
    not be negative, and are pulled toward equal weights. This overfits less than a search among
    many similar members.

    Parameters
    ----------
    shrinkage : float, default=10.0
        The strength of that pull, beside the summed log loss. With validation rows, a fifth of it
        and five times it are tried too.
    max_members : int, default=None
        The largest number of members to keep. The heaviest stay, and are weighted again.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    weights_ : ndarray of shape (n_members,)
        They sum to 1.
    support_ : ndarray of shape (n_members,)
        True for the kept members.
    objective_value_ : float
        The blend's log loss, on the validation rows if there were any.

    Examples
    --------
    >>> from pyeoc.selection import LogOddsSelector
    >>> outputs = {"good": [0.2, 0.9] * 20, "reversed": [0.6, 0.4] * 20}
    >>> LogOddsSelector(shrinkage=0.1).fit(outputs, [0, 1] * 20).weights_.tolist()
    [1.0, 0.0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as()
    objective = "log_loss"

    def __init__(
        self,
        shrinkage: float = 10.0,
        *,
        max_members: int | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        self.shrinkage = shrinkage
        self.max_members = max_members
        self.classes = classes

    def search(
        self, rows: LabelledOutputs, validation: LabelledOutputs | None, progress: Progress
    ) -> SearchResult:
        max_members = self._budget(rows.outputs).max_members
        shrinkage = check_number("shrinkage", self.shrinkage)
        rows = limit_rows(rows)
        logs = floored_logs(rows.outputs.probabilities)
        judged = rows if validation is None else limit_rows(validation)
        judged_logs = logs if validation is None else floored_logs(judged.outputs.probabilities)
        fits = [
            _fit_sparse(logs, rows, factor * shrinkage, max_members)
            for factor in _SHRINKAGE_FACTORS[: 1 if validation is None else None]
        ]
        losses = [_log_loss(judged_logs, judged, *fit) for fit in fits]
        weights = fits[int(np.argmin(losses))][0]
        if not weights.any():
            # No member beats the class frequencies, and the rule will find so too.
            weights = np.arange(len(weights)) < max_members
        return SearchResult(weights / weights.sum(), min(losses))


def _fit_sparse(
    logs: NDArray[Any], rows: LabelledOutputs, shrinkage: float, max_members: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    def fit(scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        equal = np.full(scores.shape[1], 1 / scores.shape[1])
        return fit_weights(scores, rows.target, rows.weights, equal, shrinkage)

    weights, intercepts = fit(logs)
    if np.count_nonzero(weights) > max_members:
        kept = np.argsort(-weights, kind="stable")[:max_members]
        weights = np.zeros(len(weights))
        weights[kept], intercepts = fit(logs[:, kept])
    return weights * (weights >= _MIN_FRACTION_OF_HEAVIEST * weights.max()), intercepts


def _log_loss(
    logs: NDArray[Any], rows: LabelledOutputs, weights: NDArray[Any], intercepts: NDArray[Any]
) -> float:
    row_weights = np.ones(len(logs)) if rows.weights is None else rows.weights
    scores = np.einsum("smc,m->cs", logs, weights) + intercepts[:, None]
    return cross_entropy(scores, rows.target, row_weights / row_weights.sum())[0]
