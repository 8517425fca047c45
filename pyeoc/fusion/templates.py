"""Decision templates."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.summaries import ClassSums
from pyeoc.outputs import LabelledOutputs, Outputs


class DecisionTemplates(FusionRule, NativeEstimator):
    """The class whose mean outputs are nearest.

    A class's probability is proportional to exp(-d / s): d is the squared Euclidean distance to
    its template, and s the mean of that distance from training rows to their own templates.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    templates_ : ndarray of shape (true classes, n_members, n_classes)
        Each class's mean outputs, if fitted on probabilities. A fit on votes has `positions_` and
        `counts_` instead, as in `NaiveBayes`. `FusionRule` lists the attributes of every rule.
    class_weights_ : ndarray of shape (n_classes,)
        With `templates_`, each class's summed sample weight.
    mean_square_ : float
        With `templates_`, the mean squared length of a training row.

    References
    ----------
    L. Kuncheva, J. Bezdek and R. Duin, "Decision templates for multiple classifier fusion: an
    experimental comparison", Pattern Recognition 34(2), 2001.

    Examples
    --------
    >>> from pyeoc.fusion import DecisionTemplates
    >>> biased = {"a": [0.6, 0.9, 0.55, 0.95], "b": [0.7, 0.8, 0.6, 0.9]}
    >>> DecisionTemplates().fit(biased, [0, 1, 0, 1]).predict(biased).tolist()
    [0, 1, 0, 1]
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "templates_", "class_weights_", "mean_square_", "positions_", "counts_"
    )

    def fit_class_sums(self, sums: ClassSums) -> Self:
        """Fit from the members' probabilities, summed by true class."""
        self._record_members(sums.layout)
        n_classes, n_members = sums.layout.n_classes, sums.layout.n_members
        _core.require_memory(24.0 * n_classes * n_members * n_classes, "Decision templates")
        totals = np.zeros((n_members, n_classes, n_classes))
        totals.ravel()[sums.positions] = sums.sums
        self.class_weights_ = totals[0].sum(axis=0)
        totals /= np.where(self.class_weights_ > 0, self.class_weights_, 1)
        self.templates_ = totals.transpose(2, 0, 1).copy()
        self.mean_square_ = sums.squares / float(self.class_weights_.sum())
        self._attach_native()
        return self

    def as_linear_model(self) -> _core.LinearModel | _core.VoteTable:
        """What each member's output adds to each class's log-probability."""
        return self._native

    def _learn(self, training: LabelledOutputs) -> None:
        values = training.outputs.values
        if training.outputs.kind == "votes":
            self.positions_, self.counts_ = _core.count_confusions(values, training.truth)
        else:
            means = _core.mean_outputs(values, training.target, training.weights)
            self.templates_, self.class_weights_, self.mean_square_ = means
        self._attach_native()

    def _build_native(self) -> _core.LinearModel | _core.VoteTable:
        n_classes, n_members = len(self.classes_), self._n_kept()
        if self.fitted_kind_ == "votes":
            return _core.vote_templates(self.positions_, self.counts_, n_members, n_classes)
        templates = self.templates_.reshape(n_classes, n_members * n_classes)
        return _core.probability_templates(templates, self.class_weights_, self.mean_square_)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        values = outputs.votes if self.fitted_kind_ == "votes" else outputs.values
        return self._native.predict(values, proba)
