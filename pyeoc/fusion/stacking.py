"""A classifier trained on the members' outputs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import get_tags

from pyeoc._checks import check_number
from pyeoc.fusion.base import FusionRule, Training, in_batches
from pyeoc.fusion.combiner import Combiner
from pyeoc.outputs import Outputs


class Stacking(FusionRule):
    """Trains a classifier with one feature per member and class (Wolpert, 1992).

    The features are the members' probabilities, or their votes as zeros and ones.

    Parameters
    ----------
    estimator : scikit-learn classifier or None
        None is multinomial logistic regression with an L2 penalty.
    C : float
        The inverse strength of that penalty.
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combiner_ : the fitted `Combiner`, with `coef_` and `intercept_`, or `estimator_`.
    """

    input_kind = "probabilities"

    def __init__(
        self, estimator: Any = None, *, C: float = 0.1, classes: ArrayLike | None = None
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self.combiner_ = Combiner(self.estimator, check_number("C", self.C, 1e-12)).fit(
            self._features(training.outputs),
            training.target,
            len(self.classes_),
            training.sample_weight,
        )

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        def decide(part: Outputs) -> NDArray[Any]:
            probabilities = self.combiner_.predict_proba(self._features(part))
            return probabilities if proba else probabilities.argmax(axis=1)

        return in_batches(outputs, outputs.n_members * outputs.n_classes, decide)

    def _features(self, outputs: Outputs) -> Any:
        takes_sparse = self.estimator is None or get_tags(self.estimator).input_tags.sparse
        if outputs.kind == "probabilities" or not takes_sparse:
            return outputs.probabilities.reshape(outputs.n_samples, -1)
        n_samples, n_members = outputs.votes.shape
        columns = (outputs.votes + np.arange(n_members) * outputs.n_classes).ravel()
        starts = np.arange(n_samples + 1) * n_members
        shape = (n_samples, n_members * outputs.n_classes)
        return sparse.csr_matrix((np.ones(len(columns)), columns, starts), shape=shape)
