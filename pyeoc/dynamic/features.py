"""The features in which a region's distances are measured."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from pyeoc import _core
from pyeoc._features import check_queries, check_training_rows, copy_input_description
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats
from pyeoc.preprocessing import ColumnEncoder

# Rarer levels get no column, so that the width does not grow with the rows.
_MAX_LEVELS = 32
# In standard deviations. No distance between values within this limit overflows, even in float32.
_MAX_DEVIATION = 1e6


def dense(points: Any) -> NDArray[Any]:
    """A transformer's result as an array."""
    if not hasattr(points, "toarray"):
        return np.asarray(points)
    _core.require_memory(16.0 * points.shape[0] * points.shape[1], "The region's features")
    return points.toarray()


class RawFeatures(TransformerMixin, BaseEstimator):
    """Finite numbers, as they are."""

    _saved: ClassVar[dict[str, str]] = saved_as("n_features_in_", "feature_names_in_")

    def fit(self, X: Any, y: object = None) -> Self:
        check_training_rows(self, X)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        return check_queries(self, X)


class ScaledFeatures(TransformerMixin, BaseEstimator):
    """Any table as standardised numbers, indicators of gaps and one-hot categories.

    Two rows that differ in a category are 2 apart in squared distance, as two random rows are on
    average in a standardised number. A gap in a number takes the mean.
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "encoder_", "units_", "means_", "scales_", "gapped_", "n_features_in_", "feature_names_in_"
    )

    def fit(self, X: Any, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        self.encoder_ = ColumnEncoder()
        encoded = np.asarray(self.encoder_.fit_transform(X))
        copy_input_description(self.encoder_, self)
        numbers = self._numbers(encoded)
        gaps = np.isnan(numbers)
        self.gapped_ = np.flatnonzero(gaps.any(axis=0))
        n_known = np.maximum(len(numbers) - gaps.sum(axis=0), 1)
        values = np.where(gaps, 0, numbers)
        # Dividing by a power of two changes no digit, and keeps the squares within range.
        self.units_ = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0))[1])
        values /= self.units_
        self.means_ = values.sum(axis=0) / n_known
        values -= self.means_
        values[gaps] = 0
        deviations = np.sqrt(np.einsum("sf,sf->f", values, values) / n_known)
        varies = np.fmax.reduce(numbers) > np.fmin.reduce(numbers)
        self.scales_ = np.where(varies, deviations, np.inf)
        return self._scale(encoded)

    def transform(self, X: Any) -> Floats:
        return self._scale(np.asarray(self.encoder_.transform(X)))

    def _numbers(self, encoded: Floats) -> Floats:
        is_number = self.encoder_.n_levels_ == 0
        return encoded if is_number.all() else encoded[:, is_number]

    def _scale(self, encoded: Floats) -> Floats:
        numbers = self._numbers(encoded)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = numbers / self.units_
            scaled -= self.means_
            scaled /= self.scales_
        scaled[np.isnan(scaled)] = 0
        scaled.clip(-_MAX_DEVIATION, _MAX_DEVIATION, out=scaled)
        indicators = [np.isnan(numbers[:, self.gapped_])] if len(self.gapped_) else []
        for column in np.flatnonzero(self.encoder_.n_levels_):
            levels = np.arange(min(self.encoder_.n_levels_[column], _MAX_LEVELS))
            indicators.append(encoded[:, column, None] == levels)
        return np.hstack([scaled, *indicators]) if indicators else scaled

    def _check_state(self) -> None:
        n_numbers = np.count_nonzero(self.encoder_.n_levels_ == 0)
        shapes = {self.units_.shape, self.means_.shape, self.scales_.shape}
        require(shapes == {(n_numbers,)}, "the scales do not match the columns")
        require(np.isin(self.gapped_, np.arange(n_numbers)).all(), "a column is out of range")
