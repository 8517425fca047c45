"""The members' mean, which selectors judge and several rules read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs.encoded import Outputs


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
    >>> from pyeoc.outputs import encode_outputs, member_mean
    >>> member_mean(encode_outputs([[0.5, 1.0]], [1], classes=[0, 1])[0]).tolist()
    [[0.25, 0.75]]
    """
    if outputs.kind == "votes":
        return _core.majority_vote(outputs.values, member_weight, outputs.n_classes, proba)
    return _core.apply_fixed_rule(_core.FixedRule.sum, outputs.values, member_weight, proba)
