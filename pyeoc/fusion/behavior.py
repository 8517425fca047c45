"""Rules that look up the whole combination of votes."""

from __future__ import annotations

from math import prod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.fallback import falls_back_on_mean
from pyeoc.outputs import Kind, LabelledOutputs, Outputs, member_mean


class BehaviorKnowledgeSpace(FusionRule, NativeEstimator):
    """The class most often seen with this combination of votes.

    Each combination is a cell, whose probabilities are the classes' shares of its training rows.
    The rule suits a handful of members and classes, and many rows.

    Parameters
    ----------
    fallback : {"mean", "paper"}, default="mean"
        What decides in a cell that was never seen, or whose leading classes tie: the members'
        weighted mean probability, or the unweighted plurality vote.
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combinations_ : ndarray of shape (n_cells, n_members)
        The combinations seen, as class codes. `FusionRule` lists the attributes of every rule.
    starts_ : ndarray of shape (n_cells + 1,)
        Cell i's entries in `labels_` and `counts_` lie from `starts_[i]` up to `starts_[i + 1]`.
    labels_ : ndarray
        The codes of the true classes that each cell has seen.
    counts_ : ndarray
        Their summed sample weights.

    References
    ----------
    Y. Huang and C. Suen, "A method of combining multiple experts for the recognition of
    unconstrained handwritten numerals", IEEE Transactions on Pattern Analysis and Machine
    Intelligence 17(1), 1995.

    Examples
    --------
    >>> from pyeoc.fusion import BehaviorKnowledgeSpace
    >>> rule = BehaviorKnowledgeSpace().fit([["a", "b"], ["a", "a"]], ["c", "a"])
    >>> rule.predict([["a", "b"], ["b", "b"]]).tolist()
    ['c', 'b']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("combinations_", "starts_", "labels_", "counts_")
    _cautious: ClassVar[bool] = False
    pairs_as_votes = True
    # The default for a subclass whose constructor lacks this parameter.
    fallback = "mean"

    def __init__(self, *, fallback: str = "mean", classes: ArrayLike | None = None) -> None:
        self.fallback = fallback
        self.classes = classes

    @property
    def input_kind(self) -> Kind:  # type: ignore[override]
        """Cells are made of votes, but the members' mean makes use of probabilities."""
        return "probabilities" if self.fallback == "mean" else "votes"

    def _learn(self, training: LabelledOutputs) -> None:
        falls_back_on_mean(self.fallback)
        rows, self.starts_, self.labels_, self.counts_ = _core.count_behaviors(
            training.outputs.votes, training.truth
        )
        self.combinations_ = training.outputs.votes.take(rows, axis=0)
        self._attach_native()

    def _build_native(self) -> _core.BehaviorSpace:
        cells = self.combinations_, self.starts_, self.labels_, self.counts_
        return _core.BehaviorSpace(*cells, len(self.classes_), self._cautious)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if falls_back_on_mean(self.fallback):
            answers = member_mean(outputs, self.member_weight_, proba)
        else:
            answers = self._paper_fallback(outputs, proba)
        return self._native.overrule(outputs.votes, answers)

    def _paper_fallback(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return _core.majority_vote(outputs.votes, None, outputs.n_classes, proba)

    def _check_state(self) -> None:
        super()._check_state()
        falls_back_on_mean(self.fallback)
        require(self.combinations_.shape[1] == self._n_kept(), "its cells are of other members")

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        state = super()._upgrade(state)
        return {"fallback": "paper"} | state if "classes_" in state else state


class Wernecke(BehaviorKnowledgeSpace):
    """The behaviour-knowledge space, trusted only where its counts are clear.

    A cell decides if the 95% Wilson interval of its leading class lies above those of the others.

    Parameters
    ----------
    fallback : {"mean", "paper"}, default="mean"
        What decides elsewhere: the members' weighted mean probability, or the one member that is
        least often wrong when it gives the label that it gave.
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    reliability_ : ndarray of shape (n_members, n_classes)
        How often each member's vote for each class was right. `BehaviorKnowledgeSpace` lists the
        other attributes.

    References
    ----------
    K.-D. Wernecke, "A coupling procedure for the discrimination of mixed data", Biometrics 48(2),
    1992.

    Examples
    --------
    >>> from pyeoc.fusion import Wernecke
    >>> votes, y = [["a", "b", "a"]] * 4 + [["b", "b", "a"]], ["b"] * 4 + ["a"]
    >>> Wernecke().fit(votes, y).predict([["a", "b", "a"], ["b", "b", "a"]]).tolist()
    ['b', 'b']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("reliability_")
    _cautious = True

    def _learn(self, training: LabelledOutputs) -> None:
        super()._learn(training)
        shape = self._n_kept(), len(self.classes_)
        _core.require_memory(24.0 * prod(shape), "The members' reliabilities")
        positions, counts = _core.count_confusions(training.outputs.votes, training.truth)
        member_votes, labels = np.divmod(positions, shape[1])
        right = np.bincount(member_votes, counts * (member_votes % shape[1] == labels), prod(shape))
        given = np.bincount(member_votes, counts, prod(shape))
        self.reliability_ = (right / np.where(given > 0, given, 1)).reshape(shape)

    def _paper_fallback(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return _core.most_reliable_vote(outputs.votes, self.reliability_, proba)

    def _check_state(self) -> None:
        super()._check_state()
        shape = self._n_kept(), len(self.classes_)
        require(self.reliability_.shape == shape, "reliability_ is of other members or classes")
