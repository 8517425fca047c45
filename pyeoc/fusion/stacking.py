"""A classifier trained on the members' outputs."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from pyeoc.fusion.base import FusionRule, in_batches
from pyeoc.fusion.combiner import Combiner
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs


class Stacking(FusionRule):
    """Trains a classifier with one feature per member and class (Wolpert, 1992).

    The features are the members' probabilities, or their votes as zeros and ones.

    Parameters
    ----------
    estimator : scikit-learn classifier or None
        None is multinomial logistic regression with an L2 penalty.
    C : float or None
        The inverse strength of that penalty. None is 10 / members: members that agree can share
        their weight, which weakens the penalty as they grow in number.
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combiner_ : the fitted `Combiner`, with `coef_` and `intercept_`, or `estimator_`.
    """

    input_kind = "probabilities"

    def __init__(
        self, estimator: Any = None, *, C: float | None = None, classes: ArrayLike | None = None
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.classes = classes

    def _learn(self, training: Training) -> None:
        if self.estimator is None:
            training = training.merged()
        C = 10 / training.outputs.n_members if self.C is None else self.C
        self.combiner_ = Combiner(self.estimator, C).fit(
            training.outputs, training.target, len(self.classes_), training.sample_weight
        )

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        decide = self.combiner_.predict_proba if proba else self.combiner_.predict
        if self.combiner_.estimator_ is None:
            return decide(outputs)
        return in_batches(outputs, 8 * outputs.n_members * outputs.n_classes, decide)
