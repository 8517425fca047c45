"""Decision templates."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.confusions import VoteScores, class_sizes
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
        """Fit from the members' outputs, summed by true class."""
        self._record_members(sums.layout)
        if self.fitted_kind_ == "votes":
            self.positions_, self.counts_ = sums.positions, sums.sums
        else:
            n_classes, n_members = sums.layout.n_classes, sums.layout.n_members
            _core.require_memory(24.0 * n_members * n_classes**2, "Decision templates")
            totals = np.zeros((n_members, n_classes, n_classes))
            totals.ravel()[sums.positions] = sums.sums
            self._average(totals.transpose(2, 0, 1).copy(), sums.squares, totals[0].sum(axis=0))
        self._attach_native()
        return self

    def as_linear_model(self) -> tuple[Floats, Floats]:
        """The coefficients and the intercepts of the classes' log probabilities."""
        if self.fitted_kind_ == "votes":
            return self._vote_scores().as_linear_model()
        templates = self.templates_.reshape(len(self.classes_), self._n_kept() * len(self.classes_))
        lengths = np.einsum("cf,cf->c", templates, templates)
        gain, intercepts = _scaling(lengths, self.class_weights_, self.mean_square_)
        return (gain * templates).T, intercepts

    def _learn(self, training: LabelledOutputs) -> None:
        values, target, weights = training.outputs.values, training.target, training.weights
        if self.fitted_kind_ == "votes":
            self.positions_, self.counts_ = _core.count_confusions(values, training.truth)
        else:
            sizes = np.bincount(target, weights, len(self.classes_)).astype(np.float64)
            totals, squares = _core.sum_by_class(values, target, weights)
            self._average(totals, squares, sizes)
        self._attach_native()

    def _average(self, totals: Floats, squares: float, sizes: Floats) -> None:
        totals /= np.where(sizes > 0, sizes, 1)[:, None, None]
        self.templates_, self.class_weights_ = totals, sizes
        self.mean_square_ = squares / float(sizes.sum())

    def _vote_scores(self) -> VoteScores:
        """Templates of votes are mostly zeros when there are many classes."""
        n_members, n_classes = self._n_kept(), len(self.classes_)
        sizes = class_sizes(self.positions_, self.counts_, n_classes)
        labels = self.positions_ % n_classes
        means = self.counts_ / sizes[labels]
        gain, intercepts = _scaling(np.bincount(labels, means**2, n_classes), sizes, n_members)
        return VoteScores(n_members, self.positions_, gain * means, intercepts)

    def _build_native(self) -> _core.LinearModel | _core.VoteTable:
        if self.fitted_kind_ == "votes":
            return _core.vote_scores(*self._vote_scores())
        return _core.LinearModel(*self.as_linear_model())

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        values = outputs.votes if self.fitted_kind_ == "votes" else outputs.values
        return self._native.predict(values, proba)


def _scaling(
    squared_lengths: NDArray[Any], sizes: Floats, mean_square: float
) -> tuple[float, Floats]:
    """But for a term that all classes share, -d / s is gain * (row . template) + intercept."""
    require(mean_square > 0 and sizes.shape == squared_lengths.shape, "its templates are invalid")
    explained = np.average(squared_lengths, weights=sizes)
    # Members that never err leave no scatter at all.
    scatter = max(mean_square - explained, 1e-3 * mean_square)
    return 2 / scatter, np.where(sizes > 0, -squared_lengths / scatter, -np.inf)
