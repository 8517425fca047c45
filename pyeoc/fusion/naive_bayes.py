"""Naive Bayes on the members' confusion matrices."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import saved_as
from pyeoc._types import Floats
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.confusions import VoteScores, class_sizes
from pyeoc.fusion.summaries import ClassSums
from pyeoc.outputs import LabelledOutputs, Outputs


class NaiveBayes(FusionRule, NativeEstimator):
    """Treats the members' votes as independent, given the class.

    A class scores its prior times the product over members of
    (count + 1 / n_classes) / (class size + 1).

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    positions_ : ndarray
        The flat positions of the non-zero entries of the confusion counts, whose shape is
        (n_members, voted classes, true classes). `FusionRule` lists the attributes of every rule.
    counts_ : ndarray
        Those entries, as summed sample weights.

    References
    ----------
    L. Xu, A. Krzyzak and C. Suen, "Methods of combining multiple classifiers and their applications
    to handwriting recognition", IEEE Transactions on Systems, Man, and Cybernetics 22(3), 1992.

    Examples
    --------
    >>> from pyeoc.fusion import NaiveBayes
    >>> always_wrong = [["cat", "cat"], ["dog", "dog"]]
    >>> NaiveBayes().fit(always_wrong, ["dog", "cat"]).predict(always_wrong).tolist()
    ['dog', 'cat']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("positions_", "counts_")
    input_kind = "votes"

    def fit_class_sums(self, sums: ClassSums) -> Self:
        """Fit from the members' votes, summed by true class."""
        self._record_members(sums.layout)
        self.positions_, self.counts_ = sums.positions, sums.sums
        self._attach_native()
        return self

    def as_linear_model(self) -> tuple[Floats, Floats]:
        """The coefficients and the intercepts of the classes' log probabilities."""
        return self._scores().as_linear_model()

    def _learn(self, training: LabelledOutputs) -> None:
        votes = training.outputs.votes
        self.positions_, self.counts_ = _core.count_confusions(votes, training.truth)
        self._attach_native()

    def _scores(self) -> VoteScores:
        n_members, n_classes = self._n_kept(), len(self.classes_)
        sizes = class_sizes(self.positions_, self.counts_, n_classes)
        with np.errstate(divide="ignore"):
            intercepts = np.log(sizes) - n_members * np.log1p(sizes)
        # log(count + 1 / T) is log(1 + T count) less a constant, so empty entries add nothing.
        values = np.log(1 + n_classes * self.counts_)
        return VoteScores(n_members, self.positions_, values, intercepts)

    def _build_native(self) -> _core.VoteTable:
        return _core.vote_scores(*self._scores())

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)
