"""The members' mean, which also decides where another rule has nothing to say."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc.outputs import Outputs

_FALLBACKS = ("mean", "paper")


def member_mean(
    outputs: Outputs, member_weight: NDArray[np.float64] | None = None, proba: bool = True
) -> NDArray[Any]:
    """The weighted mean of the members' probabilities. A vote counts as probability 1.

    Parameters
    ----------
    outputs : Outputs
    member_weight : ndarray of shape (n_members,), default=None
    proba : bool, default=True
        False gives the code of each row's first most probable class in place of the mean.

    Returns
    -------
    ndarray of shape (n_samples, n_classes) or (n_samples,)
        Classes that tie for the lead within rounding get exactly equal probabilities.

    Examples
    --------
    >>> from pyeoc.fusion import member_mean
    >>> from pyeoc.outputs import encode_outputs
    >>> member_mean(encode_outputs([[0.5, 1.0]], [1], classes=[0, 1])[0]).tolist()
    [[0.25, 0.75]]
    """
    if outputs.kind == "votes":
        return _core.majority_vote(outputs.values, member_weight, outputs.n_classes, proba)
    return _core.apply_fixed_rule(_core.FixedRule.sum, outputs.values, member_weight, proba)


def falls_back_on_mean(fallback: str) -> bool:
    return check_choice("fallback", fallback, _FALLBACKS) == "mean"


def settle_ties(
    probabilities: NDArray[np.float64], find_mean: Callable[[], NDArray[np.float64]], proba: bool
) -> NDArray[Any]:
    """Classes that tie for the lead share their probability in proportion to the members' mean."""
    best = np.take_along_axis(probabilities, probabilities.argmax(axis=1)[:, None], axis=1)
    leading = probabilities == best
    if np.count_nonzero(leading) > len(leading):
        rows = np.flatnonzero(np.count_nonzero(leading, axis=1) > 1)
        tied, before = leading[rows], probabilities[rows]
        shares = _core.normalize_scores(find_mean()[rows] * tied)
        at_stake = (before * tied).sum(axis=1, keepdims=True)
        probabilities[rows] = _core.normalize_scores(np.where(tied, at_stake * shares, before))
    return probabilities if proba else probabilities.argmax(axis=1)
