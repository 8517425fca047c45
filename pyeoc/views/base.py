"""What the views share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from pyeoc import _core
from pyeoc._checks import check_weights
from pyeoc._features import (
    check_input_description,
    check_queries,
    check_target,
    check_training_rows,
)
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Codes, align_rows

Floats = NDArray[np.float32]

# Squares of such values, summed over a large table, still fit in float32.
_LARGEST_VALUE = 1e12


class View(TransformerMixin, BaseEstimator, ABC):
    """A transformer to float32 whose result depends on neither threads nor the batch of rows."""

    _saved: ClassVar[dict[str, str]] = saved_as("n_features_in_", "feature_names_in_")

    @abstractmethod
    def _map(self, rows: NDArray[Any]) -> Floats:
        """The new features of checked rows."""

    def transform(self, X: Any) -> Floats:
        """Map rows into the view.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Dense and finite numbers.

        Returns
        -------
        ndarray of shape (samples, outputs)
            The new features, as float32.
        """
        return self._map(check_queries(self, X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _check_state(self) -> None:
        check_input_description(self)


class LearntView(View):
    """A view that is learnt from labels, on features that have comparable scales."""

    _saved: ClassVar[dict[str, str]] = saved_as("center_")

    @abstractmethod
    def _learn(self, centered: Floats, codes: Codes, weights: Floats) -> None: ...

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the view.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Dense and finite numbers on comparable scales, such as `ScaledView` gives.
        y : array-like of shape (samples,)
            The labels.
        sample_weight : array-like of shape (samples,), default=None
            How much each row counts.

        Returns
        -------
        self
            The fitted view.
        """
        X, y, sample_weight, _ = align_rows(X, y, sample_weight)
        rows = _as_floats(check_training_rows(self, X))
        codes, _ = check_target(y, len(rows))
        weights = check_weights("sample_weight", sample_weight, len(rows))
        if weights is None:
            weights = np.ones(len(rows))
        elif not weights.all():
            rows, codes, weights = rows[weights > 0], codes[weights > 0], weights[weights > 0]
        self.center_ = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._learn(rows - self.center_, codes, (weights / weights.mean()).astype(np.float32))
        return self

    def _check_state(self) -> None:
        super()._check_state()
        require(self.center_.shape == (self.n_features_in_,), "center_ has another length")

    def _centered(self, rows: NDArray[Any]) -> Floats:
        return _as_floats(rows) - self.center_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class ProjectionView(LearntView):
    """A learnt view that multiplies by `components_`, of shape (features, components)."""

    _saved: ClassVar[dict[str, str]] = saved_as("components_")

    components_: Floats

    def _map(self, rows: NDArray[Any]) -> Floats:
        return _core.multiply(self._centered(rows), self.components_)

    def _check_state(self) -> None:
        super()._check_state()
        require(self.components_.shape[:-1] == self.center_.shape, "components_ has another shape")


def _as_floats(rows: NDArray[Any]) -> Floats:
    if max(rows.max(), -rows.min()) > _LARGEST_VALUE:
        raise ValueError(
            f"A learnt view needs features within ±{_LARGEST_VALUE:g}: scale them first."
        )
    return rows.astype(np.float32, copy=False)
