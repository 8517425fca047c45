"""Learning how a model's features depend on the columns of X, by transforming altered rows."""

import warnings
from collections.abc import Callable, Iterable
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
# decreases. Its values on the training rows are thus enough to rewrite the splits on it.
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
    """The features that `read` makes of `X`, and of rows that differ from those of `X`.

    Attributes
    ----------
    sources : the column on which each feature depends, or -1 if the feature is constant.
    features_by_column : the `used` features, by their source.
    at_gap, at_unseen : each used feature's value where its column has a gap, or a level that X
        lacks. There is no entry if `read` refuses that.
    """

    def __init__(self, read: Callable[[Rows], Any], X: Rows, used: Iterable[int]) -> None:
        self._read = read
        self._names = X.columns if isinstance(X, pd.DataFrame) else None
        if self._names is None:
            X = pd.DataFrame(X, dtype=X.dtype if X.dtype.kind in "biuf" else object)
        self._frame = X.set_axis(range(X.shape[1]), axis=1).reset_index(drop=True)
        self._features = self._transform(self._frame)
        self.sources = self._find_sources()
        self.features_by_column: dict[int, list[int]] = {}
        for feature in used:
            self.features_by_column.setdefault(int(self.sources[feature]), []).append(feature)
        columns = {i: self._frame[i] for i in self.features_by_column if i >= 0}
        self.at_gap, self.at_unseen = (
            self._at(pd.DataFrame({i: cell_in(column) for i, column in columns.items()}))
            for cell_in in (_gap_in, _unseen_in)
        )

    def feature(self, feature: int) -> NDArray[np.float64]:
        """One feature's values on the rows of X."""
        features = self._features
        if not sparse.issparse(features):
            return features[:, feature]
        # SciPy's own indexing takes far longer, and one-hot columns have thousands of features.
        entries = slice(*features.indptr[feature : feature + 2])
        values = np.zeros(features.shape[0])
        values[features.indices[entries]] = features.data[entries]
        return values

    def _find_sources(self) -> NDArray[np.intp]:
        """Shifting a column by one row changes each feature of it that varies. So shifting all the
        columns that have one bit set in their number gives that bit of every feature's source."""
        n_rows, width = self._frame.shape
        shifted = self._frame.take(np.roll(np.arange(n_rows), 1)).reset_index(drop=True)
        sources = np.zeros(self._features.shape[1], np.intp)
        for bit in range(width.bit_length()):
            moved = shifted.loc[:, np.arange(1, width + 1) >> bit & 1 == 1]
            features = self._transform(_replaced(self._frame, moved))
            sources += _differ(features, self._features) << bit
        return sources - 1

    def _at(self, cells: pd.DataFrame) -> dict[int, float]:
        """Puts all the cells into one row. If that row is refused, it tries each half of them."""
        try:
            # Encoders warn of the unknown levels that are put to them here.
            with warnings.catch_warnings(action="ignore"):
                row = self._transform(_replaced(self._frame.iloc[:1], cells))
        except (TypeError, ValueError):
            if cells.shape[1] < 2:
                return {}
            return self._at(cells.iloc[:, ::2]) | self._at(cells.iloc[:, 1::2])
        values = (row.toarray() if sparse.issparse(row) else row)[0]
        return {feature: values[feature] for i in cells for feature in self.features_by_column[i]}

    def _transform(self, frame: pd.DataFrame) -> Any:
        X = frame.to_numpy() if self._names is None else frame.set_axis(self._names, axis=1)
        features = self._read(X)
        return sparse.csc_array(features) if sparse.issparse(features) else features


def _replaced(frame: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """`frame` with these columns in place of its own. Both label their columns by position."""
    places = np.arange(frame.shape[1])
    places[columns.columns] = frame.shape[1] + np.arange(columns.shape[1])
    return pd.concat([frame, columns], axis=1).iloc[:, places]


def _differ(first: Any, second: Any) -> NDArray[np.intp]:
    """For each column, 1 if it differs between the matrices anywhere, and otherwise 0."""
    counts = (first != second).sum(axis=0) - ((first != first) * (second != second)).sum(axis=0)
    return (counts > 0).astype(np.intp)


def _gap_in(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Series([np.nan], dtype=column.dtype)
    return pd.Series([np.nan], dtype=np.float64 if column.dtype.kind in "biuf" else object)


def _unseen_in(column: pd.Series) -> pd.Series:
    values = pd.Series(column.dropna().to_numpy()).infer_objects()
    are_numbers = values.dtype.kind in "biuf"
    unseen = values.max().item() + 2**20 if are_numbers else "\N{REPLACEMENT CHARACTER}unseen"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Series([unseen], dtype="category")
    return pd.Series([unseen], dtype=None if column.dtype.kind in "biuf" else object)
