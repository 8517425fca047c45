"""The plurality vote."""

from typing import Any, ClassVar

from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._saved import saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.summaries import Reduction
from pyeoc.outputs import LabelledOutputs, Outputs


class MajorityVote(FusionRule):
    """The class with the most votes, or the most member weight.

    A class's probability is its share of the vote. The rule learns nothing from the rows, and has
    only the attributes that `FusionRule` lists.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    References
    ----------
    L. Kuncheva, Combining Pattern Classifiers: Methods and Algorithms, Wiley, 2004.

    Examples
    --------
    >>> from pyeoc.fusion import MajorityVote
    >>> votes = {"tree": ["cat", "dog"], "svm": ["cat", "cat"], "knn": ["dog", "dog"]}
    >>> MajorityVote().fit(votes, ["cat", "dog"]).predict(votes).tolist()
    ['cat', 'dog']
    """

    _saved: ClassVar[dict[str, str]] = saved_as()
    input_kind = "votes"
    trainable = False

    def reduction(self) -> Reduction:
        """The name under which `PairFusion` knows this rule."""
        return Reduction("majority")

    def _learn(self, training: LabelledOutputs) -> None:
        """The classes and the members' weights are all that a vote needs."""

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return _core.majority_vote(outputs.votes, self.member_weight_, outputs.n_classes, proba)
