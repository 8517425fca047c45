"""A classifier trained on the members' outputs."""

from __future__ import annotations

from typing import Any, ClassVar

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule, in_batches
from pyeoc.fusion.combiner import Combiner
from pyeoc.outputs import LabelledOutputs, Outputs


class Stacking(FusionRule):
    """Trains a classifier with one feature per member and class.

    The features are the members' probabilities, or their votes as zeros and ones.

    Parameters
    ----------
    estimator : scikit-learn classifier, default=None
        None is multinomial logistic regression with an L2 penalty. Votes reach an estimator as a
        sparse matrix if it takes one.
    C : float, default=None
        The inverse strength of that penalty. None is 10 / members: members that agree can share
        their weight, which weakens the penalty as they grow in number.
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combiner_ : object
        The fitted learner, with `coef_` and `intercept_`, or with `estimator_`. `FusionRule` lists
        the attributes of every rule.

    References
    ----------
    D. Wolpert, "Stacked generalization", Neural Networks 5(2), 1992.

    Examples
    --------
    >>> from pyeoc.fusion import Stacking
    >>> outputs = {"good": [0.1, 0.8, 0.2, 0.9] * 10, "noise": [0.9, 0.9, 0.1, 0.1] * 10}
    >>> rule = Stacking().fit(outputs, ["no", "yes"] * 20)
    >>> rule.predict({"good": [0.6], "noise": [0.05]}).tolist()
    ['yes']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("combiner_")
    pairs_as_votes = True

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        C: float | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.classes = classes

    @available_if(lambda rule: rule.combiner_.estimator_ is None)
    def as_linear_model(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The coefficients and the intercepts, unless an `estimator` was given."""
        return self.combiner_.coef_, self.combiner_.intercept_

    def _learn(self, training: LabelledOutputs) -> None:
        C = 10 / training.outputs.n_members if self.C is None else self.C
        self.combiner_ = Combiner(self.estimator, C).fit(
            training.outputs, training.target, len(self.classes_), training.weights
        )

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        decide = self.combiner_.predict_proba if proba else self.combiner_.predict
        if self.combiner_.estimator_ is None:
            return decide(outputs)
        return in_batches(outputs, 8 * outputs.n_members * outputs.n_classes, decide)

    def _check_state(self) -> None:
        super()._check_state()
        n_classes = len(self.classes_)
        require(self.combiner_.n_classes_ == n_classes, "its learner has other classes")
        width = self._n_kept() * n_classes
        require(self.combiner_.count_features() in (width, None), "its learner has other features")
