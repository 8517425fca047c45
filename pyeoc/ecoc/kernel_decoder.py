"""A decoder that learns any smooth function of the columns' outputs."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches

from pyeoc._blas import one_blas_thread
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats
from pyeoc.ecoc.columns import ColumnOutputs, as_finite
from pyeoc.ecoc.holdout import HeldOut
from pyeoc.ecoc.loss_decoder import LossDecoder
from pyeoc.ecoc.standard import one_per_class_code
from pyeoc.outputs import Codes
from pyeoc.splitting.folds import deal_groups

_CENTERS_PER_CLASS = 50
_MAX_CENTERS = 800
_RIDGE = 0.05
# Keeps the equations solvable when two centres coincide.
_JITTER = 1e-4
# Added to each principal variance of the standardised outputs, so that noise is not whitened too.
_NOISE_VARIANCE = 0.5
# Squashed outputs are about 1 in size. A column that varies less than this is nearly constant.
_MIN_SPREAD = 1e-3
_FOLDS = 4
_ROWS_PER_BATCH = 256


class KernelDecoder(BaseEstimator):
    """Kernel ridge regression from out-of-fold log-odds to class indicators.

    The outputs of linear columns are projections of the features. A Gaussian kernel on them finds
    curved boundaries that no sum of losses can. It is centred on a sample of the rows, so that its
    cost is linear in their number.
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "sizes_", "projection_", "centers_", "coef_", "softmax_"
    )

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def fit(self, held: HeldOut) -> Self:
        self.fit_predict_proba(held)
        return self

    @one_blas_thread()
    def fit_predict_proba(self, held: HeldOut) -> Floats:
        """Fit, and give each row the probabilities of a regression that left its group out."""
        self._place_centers(held.outputs)
        roots = np.sqrt(held.weights / held.weights.mean())[:, None]
        indicators = held.target[:, None] == np.arange(self.n_classes)
        numbers = deal_groups(held.target, held.groups, _FOLDS)
        folds = [numbers == number for number in np.unique(numbers)]
        features = [self._features(held.outputs[:, fold]) for fold in folds]

        # The normal equations are sums over rows, so a fold is left out by subtracting its part.
        grams, moments = [], []
        for fold, part in zip(folds, features, strict=True):
            weighted = part * roots[fold]
            grams.append(weighted.T @ weighted)
            moments.append(weighted.T @ (indicators[fold] * roots[fold]))
        penalty = self._similarities(self.centers_) + _JITTER * np.eye(len(self.centers_))
        gram, moment = sum(grams, _RIDGE * penalty), sum(moments)
        self.coef_ = _solve(gram, moment)
        scores = np.empty(indicators.shape[::-1])
        for i, fold in enumerate(folds):
            scores[:, fold] = (features[i] @ _solve(gram - grams[i], moment - moments[i])).T

        # The squared loss of the one-per-class code is a softmax with a fitted sharpness.
        self.softmax_ = LossDecoder(one_per_class_code(self.n_classes), "squared")
        return self.softmax_.fit_predict_proba(replace(held, outputs=scores))

    def predict(self, outputs: ColumnOutputs) -> Codes:
        return self.softmax_.predict(self._scores(outputs))

    def predict_proba(self, outputs: ColumnOutputs) -> Floats:
        return self.softmax_.predict_proba(self._scores(outputs))

    @one_blas_thread()
    def _scores(self, outputs: ColumnOutputs) -> ColumnOutputs:
        parts = gen_batches(outputs.shape[1], _ROWS_PER_BATCH)
        return np.hstack([self.coef_.T @ self._features(outputs[:, part]).T for part in parts])

    def _place_centers(self, outputs: ColumnOutputs) -> None:
        """Draw the centres, and partly whiten the outputs by their principal axes."""
        sizes = np.abs(as_finite(outputs)).mean(axis=1)
        self.sizes_ = np.where(sizes > 0, sizes, 1)
        rows = self._squashed(outputs)
        count = min(_CENTERS_PER_CLASS * self.n_classes, _MAX_CENTERS, (len(rows) + 1) // 2)
        centers = rows[np.random.default_rng(0).choice(len(rows), count, replace=False)]
        spreads = np.maximum(rows.std(axis=0), _MIN_SPREAD)
        standard = (centers - rows.mean(axis=0)) / spreads
        _, lengths, axes = np.linalg.svd(standard, full_matrices=False)
        variances = lengths**2 / count
        scales = 1 / np.sqrt(variances + _NOISE_VARIANCE)
        # Two typical rows are then 1 apart, which is the kernel's width.
        distance = np.sqrt(max(2 * variances @ scales**2, 1))
        self.projection_ = (axes / spreads).T * scales / distance
        self.centers_ = centers @ self.projection_

    def _squashed(self, outputs: ColumnOutputs) -> Floats:
        return np.arcsinh(as_finite(outputs).T / self.sizes_)

    def _features(self, outputs: ColumnOutputs) -> Floats:
        return self._similarities(self._squashed(outputs) @ self.projection_)

    def _similarities(self, points: Floats) -> Floats:
        """The Gaussian kernel, exp(-distance²), from each point to each centre."""
        logs = points @ (2 * self.centers_.T)
        logs -= (self.centers_**2).sum(axis=1)
        logs -= (points**2).sum(axis=1, keepdims=True)
        return np.exp(logs, out=logs)

    def _check_state(self) -> None:
        require(self.coef_.shape == (len(self.centers_), self.n_classes), "its sizes disagree")


def _solve(gram: Floats, moment: Any) -> Floats:
    return cho_solve(cho_factor(gram, check_finite=False), moment, check_finite=False)
