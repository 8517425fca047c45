"""The learner that is trained on other classifiers' outputs."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags

from pyeoc import _core
from pyeoc._checks import check_number
from pyeoc._estimators import clone_model, weight_keyword
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Outputs


class Combiner(NativeEstimator):
    """Learns class codes from features, and answers for every class.

    Features are `Outputs`, which give one feature for each member and class. Without an
    `estimator` they may also be a dense matrix.

    Parameters
    ----------
    estimator : scikit-learn classifier or None
        None is multinomial logistic regression with an L2 penalty.
    C : float
        The inverse strength of that penalty, as in scikit-learn.

    Attributes
    ----------
    n_classes_ : int
    seen_ : ndarray
        The codes that had weight in training. The others get probability 0.
    estimator_ : scikit-learn classifier or None
        The fitted copy of `estimator`. The attributes below exist only if it is None.
    coef_ : ndarray of shape (n_features, n_classes)
    intercept_ : ndarray of shape (n_classes,)
    n_iter_ : int
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "n_classes_", "seen_", "estimator_", "coef_", "intercept_", "n_iter_"
    )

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
        self.n_classes_ = n_classes
        self.seen_ = np.flatnonzero(np.bincount(target, sample_weight))
        self.estimator_ = None
        if self.estimator is None or len(self.seen_) == 1:
            self._fit_logistic(features, target.astype(np.uint16, copy=False), sample_weight)
        else:
            self._fit_estimator(features, target, sample_weight)
        self._attach_native()
        return self

    def predict_proba(self, features: Any) -> NDArray[np.float64]:
        """Shape (samples, n_classes), with exact ties, so that the argmax is the prediction."""
        if self.estimator_ is None:
            return self._native.predict(_native_features(features), True)
        matrix = self._estimator_features(features)
        scores = np.zeros((matrix.shape[0], self.n_classes_))
        if hasattr(self.estimator_, "predict_proba"):
            scores[:, self.seen_] = self.estimator_.predict_proba(matrix)
        else:
            scores[np.arange(len(scores)), self.seen_[self.estimator_.predict(matrix)]] = 1
        return _core.normalize_scores(scores)

    def predict(self, features: Any) -> NDArray[Any]:
        """The code of each row's first most probable class."""
        if self.estimator_ is None:
            return self._native.predict(_native_features(features), False)
        return self.predict_proba(features).argmax(axis=1)

    def count_features(self) -> int | None:
        """None if the estimator does not tell."""
        if self.estimator_ is None:
            return len(self.coef_)
        return getattr(self.estimator_, "n_features_in_", None)

    def _check_state(self) -> None:
        seen = self.seen_
        are_codes = seen.ndim == 1 and seen.dtype.kind in "iu" and len(seen) > 0
        require(are_codes and 0 <= seen.min() <= seen.max() < self.n_classes_, "seen_ is invalid")
        if self.estimator_ is None:
            require(len(self.intercept_) == self.n_classes_, "it has other classes")
        else:
            fitted = getattr(self.estimator_, "classes_", ())
            require(len(fitted) == len(seen), "its estimator has other classes")

    def _build_native(self) -> _core.LinearModel | None:
        return _core.LinearModel(self.coef_, self.intercept_) if self.estimator_ is None else None

    def _fit_logistic(self, features: Any, target: NDArray[np.uint16], weights: Any) -> None:
        C = check_number("C", self.C, 1e-12)
        period = self.n_classes_ if isinstance(features, Outputs) else 0
        self.coef_, self.intercept_, self.n_iter_, converged = _core.fit_logistic(
            _native_features(features), target, weights, self.n_classes_, C, period
        )
        if not converged:
            message = f"Logistic regression stopped after {self.n_iter_} iterations; lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    def _fit_estimator(self, features: Any, target: NDArray[Any], weights: Any) -> None:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise ValueError(f"estimator must be a classifier or None; got {self.estimator!r}.")
        matrix, options = self._estimator_features(features), {}
        if weights is not None:
            rows = slice(None) if weights.all() else np.flatnonzero(weights)
            matrix, target = matrix[rows], target[rows]
            options = {weight_keyword("estimator", self.estimator): weights[rows]}
        codes = np.searchsorted(self.seen_, target)
        self.estimator_ = clone_model(self.estimator).fit(matrix, codes, **options)

    def _estimator_features(self, features: Outputs) -> Any:
        if features.kind == "probabilities" or not get_tags(self.estimator).input_tags.sparse:
            return features.probabilities.reshape(features.n_samples, -1)
        from scipy.sparse import csr_matrix

        n_samples, n_members = features.votes.shape
        columns = (features.votes + np.arange(n_members) * features.n_classes).ravel()
        starts = np.arange(n_samples + 1) * n_members
        shape = (n_samples, n_members * features.n_classes)
        return csr_matrix((np.ones(len(columns)), columns, starts), shape=shape)


def _native_features(features: Any) -> NDArray[Any]:
    """Floats, or class codes that stand for their zeros and ones."""
    if isinstance(features, Outputs):
        return features.values
    return np.require(features, np.float32 if features.dtype == np.float32 else float, ["C", "A"])
