"""Tables as complete matrices, for learners that take neither gaps nor categories."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._features import copy_input_description
from pyeoc._saved import require, saved_as
from pyeoc.outputs import align_rows
from pyeoc.preprocessing.categories import GAP, CategoryEncoding
from pyeoc.preprocessing.column_encoder import ColumnEncoder


class TableEncoder(TransformerMixin, BaseEstimator):
    """Fill a missing number with its column's median, and one-hot encode categories.

    Columns are read as `ColumnEncoder` reads them, but none is left out. A category that is
    missing, or was not seen in `fit`, is zero in all of its column's indicators.

    Parameters
    ----------
    scale : bool, default=False
        Whether to map numbers so that the training rows span 0 to 1.

    Attributes
    ----------
    encoder_ : ColumnEncoder
        How the columns are read.
    categories_ : list
        For each column, its sorted levels, or None if it holds numbers or dates.
    medians_ : ndarray of shape (n_numeric_outputs,)
        What fills a gap.
    offsets_, ranges_ : ndarray of shape (n_numeric_outputs,)
        A number becomes ``(number - offset) / range``.
    n_features_in_ : int
        The number of columns in `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if all of them are strings.

    Examples
    --------
    >>> from pyeoc.preprocessing import TableEncoder
    >>> TableEncoder().fit_transform([["sand", 2], ["clay", None], ["sand", 4]]).tolist()
    [[2.0, 0.0, 1.0], [3.0, 1.0, 0.0], [4.0, 0.0, 1.0]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "encoder_", "medians_", "offsets_", "ranges_", "n_features_in_", "feature_names_in_"
    )

    def __init__(self, scale: bool = False):
        self.scale = scale

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn the columns' kinds, levels, medians and ranges.

        Parameters
        ----------
        X : DataFrame, array or list of rows, of shape (n_samples, n_features)
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : TableEncoder
            The fitted encoder.
        """
        self.encoder_ = ColumnEncoder(keep="all").fit(X)
        copy_input_description(self.encoder_, self)
        encoded = pd.DataFrame(self.encoder_.transform(X), copy=False)
        numbers = encoded.loc[:, self.encoder_.n_levels_ == 0]
        self.medians_ = numbers.median().fillna(0).to_numpy(np.float64)
        self.offsets_, self.ranges_ = np.zeros_like(self.medians_), np.ones_like(self.medians_)
        if self.scale:
            self.offsets_ = numbers.min().fillna(0).to_numpy(np.float64)
            ranges = numbers.max() - self.offsets_
            self.ranges_ = np.where(ranges > 0, ranges, 1.0)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            A frame's columns are found by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples, n_outputs)
            The numbers, and then each category's indicators.
        """
        check_is_fitted(self)
        encoded, is_number = self.encoder_.transform(X), self.encoder_.n_levels_ == 0
        width = _count_outputs(self.encoder_)
        _core.require_memory(16.0 * len(encoded) * width, f"{width:,} encoded features")
        numbers = encoded if is_number.all() else encoded.compress(is_number, axis=1)
        np.copyto(numbers, self.medians_, where=np.isnan(numbers))
        numbers -= self.offsets_
        numbers /= self.ranges_
        indicators = [
            encoded[:, [output]] == list(codes.values())
            for output, codes in _codes_by_level(self.encoder_).items()
        ]
        return np.hstack([numbers, *indicators]) if indicators else numbers

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The numeric outputs' names, and then "column=level" for each indicator.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names for the columns of `X`. They must equal `feature_names_in_` if that exists.

        Returns
        -------
        ndarray of shape (n_outputs,)
            Strings.
        """
        check_is_fitted(self)
        names = self.encoder_.get_feature_names_out(input_features)
        categories = _codes_by_level(self.encoder_).items()
        indicators = [f"{names[output]}={level}" for output, codes in categories for level in codes]
        return np.array([*names[self.encoder_.n_levels_ == 0], *indicators], dtype=object)

    @property
    def categories_(self) -> list[list[str] | None]:
        sources, categories = self.encoder_.sources_, _codes_by_level(self.encoder_)
        levels = {sources[output]: list(codes) for output, codes in categories.items()}
        return [levels.get(position) for position in range(self.n_features_in_)]

    @staticmethod
    def width_of(X: Any) -> int:
        """The number of features that encoding all of `X` would give.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            A table.

        Returns
        -------
        int
            The number of numeric outputs and indicators.
        """
        return _count_outputs(ColumnEncoder(keep="all").fit(X))

    def _check_state(self) -> None:
        require(isinstance(self.encoder_, ColumnEncoder), "it has no column encoder")
        shape = (np.count_nonzero(self.encoder_.n_levels_ == 0),)
        for values in (self.medians_, self.offsets_, self.ranges_):
            require(values.shape == shape and values.dtype.kind == "f", "numbers are miscounted")
            require(np.isfinite(values).all(), "a number is not finite")
        require((self.ranges_ > 0).all(), "a range is not positive")

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        if (categories := state.pop("categories_", None)) is None:
            return state
        encodings = {
            position: CategoryEncoding(levels or [GAP])
            for position, levels in enumerate(categories)
            if levels is not None
        }
        names = state.get("feature_names_in_")
        encoder = ColumnEncoder.from_encodings(len(categories), names, encodings, {})
        return state | {"encoder_": encoder}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _codes_by_level(encoder: ColumnEncoder) -> dict[int, dict[str, int]]:
    """For each output that is a category, its levels in sorted order, with their codes."""
    return {
        int(np.searchsorted(encoder.sources_, position)): dict(
            sorted((level, code) for code, level in enumerate(encoding.levels) if level != GAP)
        )
        for position, encoding in sorted(encoder.encodings_.items())
        if isinstance(encoding, CategoryEncoding)
    }


def _count_outputs(encoder: ColumnEncoder) -> int:
    n_indicators = sum(map(len, _codes_by_level(encoder).values()))
    return int(np.count_nonzero(encoder.n_levels_ == 0)) + n_indicators


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier behind a `TableEncoder`.

    Parameters
    ----------
    estimator : classifier
        It is cloned, and gets a frame of the encoded features.
    scale : bool, default=False
        Whether to map numbers so that the training rows span 0 to 1.

    Attributes
    ----------
    encoder_ : TableEncoder
        The fitted encoder.
    estimator_ : classifier
        The fitted clone of `estimator`.
    classes_ : ndarray of shape (n_classes,)
        The labels.
    n_features_in_ : int
        The number of columns in `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if all of them are strings.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from pyeoc.preprocessing import TableClassifier
    >>> X, y = [["sand", 2], ["clay", None], ["sand", 4]], ["dry", "wet", "dry"]
    >>> TableClassifier(KNeighborsClassifier(1)).fit(X, y).predict([["clay", 3]]).tolist()
    ['wet']
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "encoder_", "estimator_", "classes_", "n_features_in_", "feature_names_in_"
    )

    def __init__(self, estimator: Any, scale: bool = False):
        self.estimator = estimator
        self.scale = scale

    def fit(self, X: Any, y: ArrayLike, **fit_params: Any) -> Self:
        """Fit the encoder, and then the estimator on what it gives.

        Parameters
        ----------
        X : DataFrame, array or list of rows, of shape (n_samples, n_features)
            The training table.
        y : array-like of shape (n_samples,)
            The labels.
        **fit_params : dict
            Passed to the estimator's `fit`. `X_val` is encoded first.

        Returns
        -------
        self : TableClassifier
            The fitted classifier.
        """
        X, y, weights, _ = align_rows(X, y, fit_params.get("sample_weight"))
        if weights is not None:
            fit_params["sample_weight"] = weights
        encoder = TableEncoder(self.scale).fit(X)
        if fit_params.get("X_val") is not None:
            fit_params["X_val"] = _as_frame(encoder, fit_params["X_val"])
        self.estimator_ = clone(self.estimator).fit(_as_frame(encoder, X), y, **fit_params)
        self.encoder_, self.classes_ = encoder, self.estimator_.classes_
        copy_input_description(encoder, self)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict labels.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            A frame's columns are found by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples,)
            The estimator's labels.
        """
        check_is_fitted(self)
        return self.estimator_.predict(_as_frame(self.encoder_, X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Predict the probability of each class.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            A frame's columns are found by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The estimator's probabilities, in the order of `classes_`.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(_as_frame(self.encoder_, X))

    def _check_state(self) -> None:
        require(isinstance(self.encoder_, TableEncoder), "it has no encoder")
        require(np.array_equal(self.classes_, self.estimator_.classes_), "its classes disagree")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _as_frame(encoder: TableEncoder, X: Any) -> pd.DataFrame:
    """The index is kept, since the estimator may align the labels with it."""
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(encoder.transform(X), index, encoder.get_feature_names_out(), copy=False)
