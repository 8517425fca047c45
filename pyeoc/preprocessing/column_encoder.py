"""Any table as a matrix of numbers."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.preprocessing.categories import CategoryEncoding, find_respelling
from pyeoc.preprocessing.dates import DateEncoding
from pyeoc.preprocessing.names import match_names, positions_of, refuse_repeated
from pyeoc.preprocessing.numeric import NumberEncoding
from pyeoc.preprocessing.screening import MIN_ROWS
from pyeoc.preprocessing.survey import (
    Encoding,
    choose_left_out,
    naming_column,
    survey_table,
    write_notes,
)
from pyeoc.preprocessing.tables import Table, as_table, in_blocks


class ColumnEncoder(TransformerMixin, BaseEstimator):
    """Turn a table with text, gaps and dates into a matrix of numbers, without reading labels.

    A column's kind follows from its values, not from its dtype, so the same table gives the same
    matrix as a pandas frame, a polars frame, an array or a list of rows.

    - Numbers and booleans stay numbers, even if they are written as text. Thousands separators,
      a currency, a unit and stray cells such as "#DIV/0!" are dealt with and noted. Infinities
      become NaN. Times of day and durations become days.
    - Dates become the days elapsed and the calendar parts that vary.
    - Other text is a category, and becomes codes from 0, the most frequent level first. So are
      short scales such as 0, 1, 2, 3+ and codes such as 01, 22, 33. A gap is a level of its own if
      training had gaps, and an unseen level is NaN.
    - The one dtype that counts is an unordered categorical of integers, which is a category. An
      ordered one stays numeric.
    - Empty and constant columns and identifiers are left out, unless nothing else would remain.

    Parameters
    ----------
    categorical : list of str or int, default=None
        Names or positions of columns that are categories, whatever they hold.
    keep : list of str or int, or "all", default=None
        Names or positions of columns that are never left out.

    Attributes
    ----------
    sources_ : ndarray of shape (n_outputs,)
        Each output's column position in `X`, in ascending order.
    n_levels_ : ndarray of shape (n_outputs,)
        Each output's number of levels, or 0 if it is a number.
    kinds_ : list of str
        For each column of `X`: "number", "category", "date" or "unused".
    encodings_ : dict
        A `CategoryEncoding`, `DateEncoding` or `NumberEncoding` by column position, for each
        column in use that is not plain numbers. A file reader should hand these over as text.
    left_out_ : dict
        By column position, the reason: "empty", "constant", "integer key" or "unique text".
    text_columns_ : list of int
        The positions of the categories and left-out columns that held text in training.
    notes_ : list of str
        Sentences about the columns that were left out or repaired.
    keeps_infinity_ : bool
        False, unless the encoder came from `from_encodings` and was told to.
    column_names_ : list of str or None
        The names by which a frame's columns are found. None after fitting on an array.
    n_features_in_ : int
        The number of columns in `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if all of them are strings.

    Examples
    --------
    >>> import pandas as pd
    >>> from pyeoc.preprocessing import ColumnEncoder
    >>> X = pd.DataFrame({"city": ["Oslo", "Rome", "Oslo"], "rent": ["$1,200", "#N/A", "$950"]})
    >>> encoder = ColumnEncoder().fit(X)
    >>> encoder.transform(X).tolist()
    [[0.0, 1200.0], [1.0, nan], [0.0, 950.0]]
    >>> encoder.n_levels_.tolist()
    [2, 0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "sources_",
        "n_levels_",
        "encodings_",
        "left_out_",
        "text_columns_",
        "notes_",
        "keeps_infinity_",
        "column_names_",
        "n_features_in_",
        "feature_names_in_",
    )

    def __init__(
        self,
        categorical: Sequence[str | int] | None = None,
        keep: Sequence[str | int] | Literal["all"] | None = None,
    ):
        self.categorical = categorical
        self.keep = keep

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn how to read each column.

        Parameters
        ----------
        X : DataFrame, array or list of rows, of shape (n_samples, n_features)
            The training table.
        y : None
            Ignored.

        Returns
        -------
        self : ColumnEncoder
            The fitted encoder.

        Raises
        ------
        ValueError
            Naming a column that holds lists or other objects, mixes units, or has dates that do
            not show whether the day or the month comes first.
        """
        table = as_table(X)
        width = table.shape[1]
        names = [str(label) for label in table.labels or (f"x{i}" for i in range(width))]
        refuse_repeated(names, names)
        survey = survey_table(table, names, positions_of("categorical", self.categorical, names))
        keeps_all = isinstance(self.keep, str) and self.keep == "all"
        kept = set(range(width)) if keeps_all else positions_of("keep", self.keep, names)
        left_out = choose_left_out(survey, kept, names)
        self._adopt(width, table.labels, survey.encodings, left_out, keeps_infinity=False)
        kinds = self.kinds_
        self.text_columns_ = [i for i in survey.with_text if kinds[i] in ("category", "unused")]
        self.notes_ = write_notes(survey, left_out, names)
        return self

    @classmethod
    def from_encodings(
        cls,
        n_features: int,
        labels: Sequence[Any] | None,
        encodings: Mapping[int, Encoding],
        left_out: Mapping[int, str],
        *,
        text_columns: Sequence[int] = (),
        keeps_infinity: bool = False,
    ) -> Self:
        """A fitted encoder that reads columns as you say, for a model that was trained elsewhere.

        Parameters
        ----------
        n_features : int
            The number of columns.
        labels : list or None
            The columns' names, if they have any.
        encodings : dict
            By position, the encoding of each column that is not plain numbers.
        left_out : dict
            By position, the reason for each column that is not used.
        text_columns : list of int, default=()
            The positions of the categories and left-out columns that hold text.
        keeps_infinity : bool, default=False
            Whether infinite numbers pass through, rather than become NaN.

        Returns
        -------
        ColumnEncoder
            The fitted encoder.
        """
        encoder = cls()
        encoder._adopt(n_features, labels, encodings, left_out, keeps_infinity)
        encoder.text_columns_ = list(text_columns)
        encoder._check_state()
        return encoder

    def _adopt(
        self,
        width: int,
        labels: Sequence[Any] | None,
        encodings: Mapping[int, Encoding],
        left_out: Mapping[int, str],
        keeps_infinity: bool,
    ) -> None:
        self.encodings_ = {i: encodings[i] for i in sorted(encodings) if i not in left_out}
        self.left_out_, self.keeps_infinity_ = dict(left_out), keeps_infinity
        self.sources_, self.n_levels_ = _lay_out(width, self.encodings_, self.left_out_)
        self.notes_ = []
        self.n_features_in_ = width
        self.column_names_ = None if labels is None else [str(label) for label in labels]
        self.__dict__.pop("feature_names_in_", None)
        if labels is not None and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(self.column_names_, dtype=object)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Encode rows. A row's result does not depend on the other rows.

        Parameters
        ----------
        X : DataFrame, array or list of rows
            A frame's columns are found by name, in any order; it may have others, and may lack
            those that were left out. An array has all the training columns, in their order.

        Returns
        -------
        ndarray of shape (n_samples, n_outputs)
            Numbers and codes as float64, with NaN for gaps.
        """
        check_is_fitted(self, "sources_")
        table = as_table(X, needs_dtypes=False)
        places = self._find_columns(table)
        _core.require_memory(8.0 * table.shape[0] * len(self.sources_), "The encoded table")
        result = np.empty((table.shape[0], len(self.sources_)))
        is_plain = table.is_numeric[places]
        is_plain[list(self.encodings_)] = False
        is_plain_output = is_plain[self.sources_]
        for outputs in in_blocks(np.flatnonzero(is_plain_output), len(result)):
            result[:, _as_slice(outputs)] = self._cleaned(
                table.numbers(places[self.sources_[outputs]])
            )
        others = np.flatnonzero(~is_plain_output)
        stop = 0
        for start, source in zip(others.tolist(), self.sources_[others].tolist(), strict=True):
            if start >= stop:
                block = self._encode(source, table, int(places[source]))
                stop = start + block.shape[1]
                result[:, start:stop] = self._cleaned(block)
        return result

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The outputs' names: a column's own, or for the parts of a date such as "sold.month".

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
        given = self.column_names_ if input_features is None else input_features
        names = OneToOneFeatureMixin.get_feature_names_out(self, given)[self.sources_]
        for source, encoding in self.encodings_.items():
            if isinstance(encoding, DateEncoding):
                outputs = self.sources_ == source
                names[outputs] = [f"{names[outputs][0]}.{part}" for part in encoding.parts]
        return names

    @property
    def kinds_(self) -> list[str]:
        names = {CategoryEncoding: "category", DateEncoding: "date"}
        kinds = {i: names.get(type(encoding), "number") for i, encoding in self.encodings_.items()}
        kinds |= dict.fromkeys(self.left_out_, "unused")
        return [kinds.get(position, "number") for position in range(self.n_features_in_)]

    def _encode(self, position: int, table: Table, place: int) -> NDArray[np.float64]:
        encoding = self.encodings_.get(position) or NumberEncoding()
        name = self.column_names_[position] if self.column_names_ else f"x{position}"
        with naming_column(name):
            block = encoding.encode(column := table.column(place))
        if isinstance(encoding, CategoryEncoding) and len(block) >= MIN_ROWS:
            is_mostly_unseen = 2 * np.count_nonzero(np.isnan(block)) > len(block)
            if is_mostly_unseen and (remark := find_respelling(encoding, column)):
                warnings.warn(f"Column {name!r} {remark}, so it counts as missing.", stacklevel=3)
        return block

    def _cleaned(self, block: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self.keeps_infinity_:
            block[np.isinf(block)] = np.nan
        return block

    def _find_columns(self, table: Table) -> Positions:
        """Where each training column stands in `table`. One that is not needed may be anywhere."""
        width = table.shape[1]
        places = match_names(self.column_names_, table.labels, self.left_out_)
        if places is not None:
            return places
        if width != self.n_features_in_:
            raise ValueError(
                f"X has {width} features, but ColumnEncoder is expecting {self.n_features_in_} "
                "features as input."
            )
        return np.arange(width)

    def _check_state(self) -> None:
        width = self.n_features_in_
        require(isinstance(self.keeps_infinity_, bool), "keeps_infinity_ is not a boolean")
        require(width <= len(self.sources_) + len(self.left_out_), "columns are unaccounted for")
        require(all(0 <= i < width for i in [*self.encodings_, *self.left_out_]), "no such column")
        require(all(isinstance(e, Encoding) for e in self.encodings_.values()), "no such encoding")
        sources, n_levels = _lay_out(width, self.encodings_, self.left_out_)
        agree = np.array_equal(sources, self.sources_) and np.array_equal(n_levels, self.n_levels_)
        require(agree and self.sources_.dtype.kind == "i", "outputs disagree with the encodings")
        require(self.column_names_ is None or len(self.column_names_) == width, "names are missing")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _lay_out(
    width: int, encodings: dict[int, Encoding], left_out: dict[int, str]
) -> tuple[Positions, Positions]:
    """Each output's column and number of levels."""
    n_outputs, n_levels = np.ones(width, np.intp), np.zeros(width, np.intp)
    for position, encoding in encodings.items():
        if isinstance(encoding, DateEncoding):
            n_outputs[position] = len(encoding.parts)
        elif isinstance(encoding, CategoryEncoding):
            n_levels[position] = len(encoding.levels)
    n_outputs[list(left_out)] = 0
    sources = np.repeat(np.arange(width), n_outputs)
    return sources, n_levels[sources]


def _as_slice(positions: Positions) -> slice | Positions:
    """NumPy writes to a slice of columns several times as fast as to a list of them."""
    is_run = positions[-1] - positions[0] == len(positions) - 1
    return slice(positions[0], positions[-1] + 1) if is_run else positions
