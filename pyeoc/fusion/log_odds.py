"""The weighted mean of the members' log odds, calibrated."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._log_odds import floored_logs
from pyeoc._saved import saved_as
from pyeoc.fusion.scaled_scores import ScaledScores
from pyeoc.outputs import Outputs


class LogOddsAverage(ScaledScores):
    """The softmax of the members' weighted mean log probabilities, times a slope, plus intercepts.

    This is the logarithmic opinion pool. The slope and the intercepts minimise the log loss. Each
    probability first gains 0.002 / classes, so that no member can veto a class. `LogOddsSelector`
    learns members' weights that suit this rule.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    slope_ : float
        Above 1 it sharpens the mean, and below 1 it softens it.
    intercepts_ : ndarray of shape (n_classes,)
        What is added to each class's score. `FusionRule` lists the attributes of every rule.

    References
    ----------
    Genest and Zidek (1986). Combining probability distributions: a critique and an annotated
    bibliography. Statistical Science 1(1).

    Examples
    --------
    >>> from pyeoc.fusion import LogOddsAverage
    >>> timid = {"a": [0.4, 0.6] * 50, "b": [0.3, 0.7] * 50}
    >>> rule = LogOddsAverage().fit(timid, [0, 1] * 50)
    >>> rule.predict_proba({"a": [0.6], "b": [0.7]}).round(1).tolist()
    [[0.1, 0.9]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def _scores(self, outputs: Outputs) -> NDArray[np.float64]:
        total = np.zeros((outputs.n_samples, outputs.n_classes))
        for member, fraction in enumerate(self._member_fractions()):
            total += fraction * floored_logs(outputs.probabilities[:, member])
        return total
