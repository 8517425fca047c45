"""Tables with text, gaps or mixed scales as numbers, in state that `pyeoc.save` can store."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_numeric_dtype
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pyeoc import _core


class TableEncoder(TransformerMixin, BaseEstimator):
    """Fills a missing number with its column's median, and one-hot encodes text columns.

    Text that is missing, or was not seen in `fit`, is zero in all of its column's indicators.
    With `scale`, numbers are mapped so that the training rows span 0 to 1.

    Fitted attributes: `categories_` (for each column its sorted texts, or None if it is numeric),
    and `medians_`, `offsets_` and `ranges_` (one for each numeric column).
    """

    def __init__(self, scale: bool = False):
        self.scale = scale

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        frame = self._frame(X, reset=True)
        self.categories_ = [
            None if is_numeric_dtype(column) else sorted(set(column.dropna().astype(str)))
            for _, column in frame.items()
        ]
        numbers = pd.DataFrame(self._numbers(frame))
        self.medians_ = numbers.median().fillna(0).to_numpy()
        lowest, ranges = numbers.min().fillna(0), numbers.max() - numbers.min()
        self.offsets_ = np.where(self.scale, lowest, 0.0)
        self.ranges_ = np.where(self.scale & (ranges > 0), ranges, 1.0)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        width = sum(1 if texts is None else len(texts) for texts in self.categories_)
        _core.require_memory(16.0 * len(frame) * width, f"{width:,} encoded features")
        numbers = self._numbers(frame)
        filled = np.where(np.isnan(numbers), self.medians_, numbers)
        indicators = [
            _indicators(column, texts)
            for (_, column), texts in zip(frame.items(), self.categories_, strict=True)
            if texts is not None
        ]
        return np.hstack([(filled - self.offsets_) / self.ranges_, *indicators])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The numeric columns' names, then "column=text" for each indicator."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        columns = list(zip(names, self.categories_, strict=True))
        numeric = [name for name, texts in columns if texts is None]
        indicators = [f"{name}={text}" for name, texts in columns for text in texts or ()]
        return np.array(numeric + indicators, dtype=object)

    @staticmethod
    def width_of(X: pd.DataFrame) -> int:
        """The number of features that encoding all of `X` would give."""
        return sum(1 if is_numeric_dtype(column) else column.nunique() for _, column in X.items())

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        rows = X if isinstance(X, pd.DataFrame) else check_array(X, ensure_all_finite="allow-nan")
        validate_data(self, rows, reset=reset, skip_check_array=True)
        return pd.DataFrame(rows)

    def _numbers(self, frame: pd.DataFrame) -> NDArray[np.float64]:
        numeric = [texts is None for texts in self.categories_]
        return frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _indicators(column: pd.Series, texts: list[str]) -> NDArray[np.bool_]:
    codes = np.where(column.isna(), -1, pd.Index(texts).get_indexer(column.astype(str)))
    return codes[:, None] == np.arange(len(texts))


class TableClassifier(ClassifierMixin, BaseEstimator):
    """`estimator` behind a `TableEncoder(scale)`: what `pyeoc fit` saves if a table needs one.

    Fitted attributes: `encoder_`, `estimator_` and `classes_`.
    """

    def __init__(self, estimator: Any, scale: bool = False):
        self.estimator = estimator
        self.scale = scale

    def fit(self, X: Any, y: ArrayLike, **fit_params: Any) -> Self:
        encoder = TableEncoder(self.scale).fit(X)
        self.estimator_ = clone(self.estimator).fit(_named(encoder, X), y, **fit_params)
        self.encoder_, self.classes_ = encoder, self.estimator_.classes_
        validate_data(self, X, skip_check_array=True)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.estimator_.predict(_named(self.encoder_, X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.estimator_.predict_proba(_named(self.encoder_, X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _named(encoder: TableEncoder, X: Any) -> pd.DataFrame:
    return pd.DataFrame(encoder.transform(X), columns=encoder.get_feature_names_out(), copy=False)
