"""Ties and unseen votes, which the members' mean decides."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_choice

_FALLBACKS = ("mean", "paper")


def falls_back_on_mean(fallback: str) -> bool:
    return check_choice("fallback", fallback, _FALLBACKS) == "mean"


def settle_ties(
    probabilities: NDArray[np.float64], find_mean: Callable[[], NDArray[np.float64]], proba: bool
) -> NDArray[Any]:
    """Classes that tie for the lead share their probability in proportion to the members' mean."""
    winners = _core.most_probable_classes(probabilities[:, None])
    leading = probabilities == np.take_along_axis(probabilities, winners, axis=1)
    if np.count_nonzero(leading) > len(leading):
        rows = np.flatnonzero(np.count_nonzero(leading, axis=1) > 1)
        tied, before = leading[rows], probabilities[rows]
        shares = _core.normalize_scores(find_mean()[rows] * tied)
        at_stake = (before * tied).sum(axis=1, keepdims=True)
        probabilities[rows] = _core.normalize_scores(np.where(tied, at_stake * shares, before))
        winners[rows, 0] = probabilities[rows].argmax(axis=1)
    return probabilities if proba else winners[:, 0]
