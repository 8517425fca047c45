"""Decision templates."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs


class DecisionTemplates(FusionRule, NativeEstimator):
    """The class whose mean outputs are nearest (Kuncheva, Bezdek and Duin, 2001).

    A class's probability is proportional to exp(-d / s): d is the squared Euclidean distance to
    its template, and s the mean of that distance from training rows to their own templates.

    Parameters
    ----------
    classes : labels or None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    templates_ : (true classes, members, classes), if fitted on probabilities.
    class_weights_, mean_square_ : with them, each class's summed sample weight, and the mean
        squared length of a training row.
    positions_, counts_ : if fitted on votes, the confusion counts, as in `NaiveBayes`.
    """

    input_kind = "probabilities"
    _checks_in_fit = _checks_in_predict = True

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: Training) -> None:
        outputs = training.outputs
        if outputs.kind == "votes":
            self.positions_, self.counts_ = _core.count_confusions(*training.merged().arguments())
        else:
            self.templates_, self.class_weights_, self.mean_square_ = _core.mean_outputs(
                outputs.values, training.target, training.sample_weight, outputs.unchecked
            )
        self._attach_native()

    def _learn_sums(self, positions: NDArray[np.int64], sums: NDArray[Any], squares: float) -> None:
        """Learn from the members' probabilities, summed by true class."""
        n_classes, n_members = len(self.classes_), self._n_supported()
        _core.require_memory(24.0 * n_classes * n_members * n_classes, "Decision templates")
        totals = np.zeros((n_members, n_classes, n_classes))
        totals.ravel()[positions] = sums
        self.class_weights_ = totals[0].sum(axis=0)
        totals /= np.where(self.class_weights_ > 0, self.class_weights_, 1)
        self.templates_ = totals.transpose(2, 0, 1).copy()
        self.mean_square_ = squares / float(self.class_weights_.sum())
        self._attach_native()

    def _build_native(self) -> _core.LinearModel | _core.VoteTable:
        n_classes, n_members = len(self.classes_), self._n_supported()
        if self.fitted_kind_ == "votes":
            return _core.vote_templates(self.positions_, self.counts_, n_members, n_classes)
        templates = self.templates_.reshape(n_classes, n_members * n_classes)
        return _core.probability_templates(templates, self.class_weights_, self.mean_square_)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if self.fitted_kind_ == "votes":
            return self._native.predict(outputs.checked().votes, proba)
        return self._native.predict(outputs.values, proba, outputs.unchecked)
