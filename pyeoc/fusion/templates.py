"""Decision templates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule, Training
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

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: Training) -> None:
        if self.fitted_kind_ == "probabilities":
            return self._learn_batches(iter([training]), len(training.target))
        self.positions_, self.counts_ = _core.count_confusions(*training.arguments())
        self._attach_native()

    def _learn_batches(self, batches: Iterator[Training], n_samples: int) -> None:
        n_classes, n_members = len(self.classes_), int(np.count_nonzero(self.support_))
        _core.require_memory(24.0 * n_classes * n_members * n_classes, "Decision templates")
        sums, totals = np.zeros((n_classes, n_members * n_classes)), np.zeros((2, n_classes))
        for batch in batches:
            values = batch.outputs.probabilities
            _core.add_template_sums(values, batch.target, batch.sample_weight, sums, totals)
        weights, squares = totals
        sums /= np.where(weights > 0, weights, 1)[:, None]
        self.templates_ = sums.reshape(n_classes, n_members, n_classes)
        self.class_weights_ = weights.copy()
        self.mean_square_ = float(squares.sum() / weights.sum())
        self._attach_native()

    def _build_native(self) -> _core.LinearModel | _core.VoteTable:
        n_classes, n_members = len(self.classes_), int(np.count_nonzero(self.support_))
        if self.fitted_kind_ == "votes":
            return _core.vote_templates(self.positions_, self.counts_, n_members, n_classes)
        templates = self.templates_.reshape(n_classes, n_members * n_classes)
        return _core.probability_templates(templates, self.class_weights_, self.mean_square_)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if self.fitted_kind_ == "votes":
            return self._native.predict(outputs.votes, proba)
        return self._native.predict(outputs.values.reshape(outputs.n_samples, -1), proba)
