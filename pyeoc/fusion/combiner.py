"""The learner that is trained on other classifiers' outputs."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from pyeoc import _core


class Combiner(BaseEstimator):
    """Learns class codes from a feature matrix, dense or sparse, and answers for every class.

    Parameters
    ----------
    estimator : scikit-learn classifier or None
        None is multinomial logistic regression with an L2 penalty.
    C : float
        The inverse strength of that penalty.

    Attributes
    ----------
    n_classes_ : int
    seen_ : the codes that had weight in training. The others get probability 0.
    coef_, intercept_ : (features, seen classes) and (seen classes,), without an `estimator`.
    estimator_ : the fitted copy of `estimator`, or None.
    """

    def __init__(self, estimator: Any = None, C: float = 1.0) -> None:
        self.estimator = estimator
        self.C = C

    def fit(
        self,
        features: Any,
        target: NDArray[Any],
        n_classes: int,
        sample_weight: NDArray[np.float64] | None = None,
    ) -> Self:
        """`target` holds codes below `n_classes`."""
        if sample_weight is not None and not sample_weight.all():
            rows = np.flatnonzero(sample_weight)
            features, target, sample_weight = features[rows], target[rows], sample_weight[rows]
        self.n_classes_ = n_classes
        self.seen_, codes = np.unique(target, return_inverse=True)
        self.estimator_ = None
        if len(self.seen_) == 1:
            self.coef_, self.intercept_ = np.zeros((features.shape[1], 1)), np.zeros(1)
        elif self.estimator is None:
            self._fit_logistic(features, codes, sample_weight)
        else:
            self._fit_estimator(features, codes, sample_weight)
        return self

    def predict_proba(self, features: Any) -> NDArray[np.float64]:
        """Shape (samples, n_classes), with exact ties, so that the argmax is the prediction."""
        scores = np.zeros((features.shape[0], self.n_classes_))
        if self.estimator_ is None:
            logits = features @ self.coef_ + self.intercept_
            scores[:, self.seen_] = np.exp(logits - logits.max(axis=1, keepdims=True))
        elif hasattr(self.estimator_, "predict_proba"):
            scores[:, self.seen_] = self.estimator_.predict_proba(features)
        else:
            scores[np.arange(len(scores)), self.seen_[self.estimator_.predict(features)]] = 1
        return _core.normalize_scores(scores)

    def _fit_logistic(self, features: Any, codes: NDArray[Any], sample_weight: Any) -> None:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=self.C, max_iter=2000).fit(features, codes, sample_weight)
        coef, intercept = model.coef_, model.intercept_
        if len(self.seen_) == 2:
            coef, intercept = np.vstack([0 * coef, coef]), np.append(0, intercept)
        self.coef_, self.intercept_ = np.ascontiguousarray(coef.T, dtype=float), intercept

    def _fit_estimator(self, features: Any, codes: NDArray[Any], sample_weight: Any) -> None:
        if sample_weight is not None and not has_fit_parameter(self.estimator, "sample_weight"):
            raise ValueError(f"{type(self.estimator).__name__} does not take sample_weight.")
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        self.estimator_ = clone(self.estimator).fit(features, codes, **weights)
