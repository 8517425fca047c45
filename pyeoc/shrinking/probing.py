"""Learning how a model's features depend on the columns of X, by transforming altered rows."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn import feature_selection, impute, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline

from pyeoc.shrinking.imported import Rows

# Each output of these is a function of one column: either a table by level, or one that never
# decreases. The training rows thus tell all there is to know about it.
_COLUMNWISE = {
    feature_selection.VarianceThreshold,
    preprocessing.Binarizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
    preprocessing.TargetEncoder,
}


def is_columnwise(step: Any) -> bool:
    """Whether a fitted transformer can be folded into the splits of trees."""
    match step:
        case "drop" | "passthrough" | None | feature_selection.SelectorMixin():
            return True
        case (
            Pipeline(steps=parts)
            | FeatureUnion(transformer_list=parts)
            | ColumnTransformer(transformers_=parts)
        ):
            return all(is_columnwise(part[1]) for part in parts)
        case impute.SimpleImputer() | impute.MissingIndicator():
            return bool(pd.isna(step.missing_values))
        case preprocessing.KBinsDiscretizer():
            return step.encode == "ordinal"
        case preprocessing.FunctionTransformer():
            return step.func in (None, np.log1p, np.sqrt)
    return type(step) in _COLUMNWISE


class Probe:
    """The features that `read` makes of `X`, and of rows that differ from those of `X`."""

    def __init__(self, read: Callable[[Rows], Any], X: pd.DataFrame | NDArray[Any]) -> None:
        self._read, self._is_frame = read, isinstance(X, pd.DataFrame)
        self._frame: pd.DataFrame = (
            X
            if self._is_frame
            else pd.DataFrame(X, dtype=X.dtype if X.dtype.kind in "biuf" else object)
        )
        self._features = self._transform(self._frame)

    def feature(self, feature: int) -> NDArray[np.float64]:
        """One feature's values on the rows of X."""
        column = self._features[:, [feature]]
        return (column.toarray() if sparse.issparse(column) else column)[:, 0]

    def find_sources(self) -> NDArray[np.intp]:
        """The column on which each feature depends, or -1 if the feature is constant.

        Shifting a column by one row changes each feature of it that varies. Shifting all the
        columns that have one bit set in their number gives that bit of every feature's source.
        """
        n_rows, width = self._frame.shape
        shifted = self._frame.take(np.roll(np.arange(n_rows), 1))
        sources = np.zeros(self._features.shape[1], np.intp)
        for bit in range(width.bit_length()):
            moved = {i: shifted.iloc[:, i] for i in range(width) if (i + 1) >> bit & 1}
            sources += (
                _differ(self._transform(_replaced(self._frame, moved)), self._features) << bit
            )
        return sources - 1

    def at_gaps(self, columns: list[int]) -> dict[int, NDArray[np.float64]]:
        """By column, all the features of a row with a gap there. A refused gap has no entry."""
        return self._at({i: _gap_in(self._frame.iloc[:, i]) for i in columns})

    def at_unseen_levels(self, columns: list[int]) -> dict[int, NDArray[np.float64]]:
        """The same for a level that X does not have."""
        return self._at({i: _unseen_in(self._frame.iloc[:, i]) for i in columns})

    def _at(self, cells: dict[int, pd.Series]) -> dict[int, NDArray[np.float64]]:
        try:
            # Encoders warn of the unknown levels that are put to them here.
            with warnings.catch_warnings(action="ignore"):
                row = self._transform(_replaced(self._frame.iloc[:1], cells))
        except (TypeError, ValueError):
            if len(items := list(cells.items())) < 2:
                return {}
            return self._at(dict(items[::2])) | self._at(dict(items[1::2]))
        return dict.fromkeys(cells, (row.toarray() if sparse.issparse(row) else row)[0])

    def _transform(self, frame: pd.DataFrame) -> Any:
        features = self._read(frame if self._is_frame else frame.to_numpy())
        return sparse.csc_array(features) if sparse.issparse(features) else features


def _replaced(frame: pd.DataFrame, columns: Mapping[int, pd.Series]) -> pd.DataFrame:
    parts = [
        columns.get(i, column).set_axis(frame.index) for i, (_, column) in enumerate(frame.items())
    ]
    return pd.concat(parts, axis=1).set_axis(frame.columns, axis=1)


def _differ(first: Any, second: Any) -> NDArray[np.intp]:
    """For each column, 1 if it differs between the matrices anywhere, and otherwise 0."""
    counts = (first != second).sum(axis=0) - ((first != first) * (second != second)).sum(axis=0)
    return (counts > 0).astype(np.intp)


def _gap_in(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Series([np.nan], dtype=column.dtype)
    return pd.Series([np.nan], dtype=np.float64 if column.dtype.kind in "biuf" else object)


def _unseen_in(column: pd.Series) -> pd.Series:
    values = column.dropna().unique().tolist()
    are_numbers = all(isinstance(value, int | float) for value in values)
    unseen = max(values, default=0) + 2**20 if are_numbers else "\N{REPLACEMENT CHARACTER}unseen"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Series([unseen], dtype="category")
    return pd.Series([unseen], dtype=None if column.dtype.kind in "biuf" else object)
