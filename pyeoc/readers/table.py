"""What each format's reader is given and what it returns."""

import re
import unicodedata
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pyeoc import _core
from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels

MISSING_MARKS = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "<null>")
NAME_ENCODING = "Name its encoding, as in {encoding:cp1252} or {encoding:utf-16}."

_UTF8 = "utf-8-sig"


@dataclass(frozen=True)
class Dialect:
    """How a file is written. What is None is worked out from the file.

    Parameters
    ----------
    encoding : str, default="utf-8-sig"
        The name of a text file's encoding. The default is UTF-8, with or without a byte-order mark.
    delimiter : str, optional
        The character between cells. A space stands for any run of spaces.
    decimal : str, optional
        The decimal mark.
    thousands : str, optional
        The mark between thousands.
    header : bool, optional
        Whether the first row holds the columns' names.
    skip_lines : int, default=0
        The number of lines above the table. Titles are skipped without it.
    missing_marks : sequence of str, default=("?", "NA", "N/A", ...)
        The texts that mark a missing value. An empty cell always does.
    sheet : str, optional
        The sheet of a workbook that holds the table.

    Examples
    --------
    >>> from pyeoc.readers import Dialect
    >>> Dialect(delimiter=";", decimal=",", header=False).skip_lines
    0
    """

    encoding: str = _UTF8
    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: bool | None = None
    skip_lines: int = 0
    missing_marks: Sequence[str] = MISSING_MARKS
    sheet: str | None = None

    def as_utf8(self, content: bytes) -> bytes:
        """A text file's content in UTF-8, with a line feed at the end of each line."""
        if self.encoding != _UTF8:
            content = content.decode(self.encoding).encode()
        if (position := content.find(b"\0")) >= 0:
            line = content.count(b"\n", 0, position) + 1
            raise ParameterError(
                f"Line {line} holds a NUL, so the file is not plain text.", NAME_ENCODING
            )
        content = content.removeprefix(BOM_UTF8)
        return re.sub(b"\r(?!\n)", b"\n", content) if b"\r" in content else content


@dataclass
class Table:
    """All the rows and columns of a file, as `read_table` returns them.

    Attributes
    ----------
    frame : DataFrame
        The cells. Its index numbers the file's lines or rows from 1, for messages.
    row_word : str
        What the index counts: "line" or "row".
    target : str or None
        The column that the file itself marks as the label.
    nominal : sequence of str
        The columns that the file declares to be categories or text.
    named : bool
        Whether the file names its columns. If not, they are `column_1`, `column_2` and so on.
    sparse : bool
        Whether the file leaves out zeros, and so may lack whole columns.
    depth : int
        Above 1, each run of this many columns is one member's probabilities.
    weights : Series or None
        The rows' weights, if the file gives any.
    missing_marks : sequence of str
        The texts that were read as missing values.
    reread : callable or None
        Reads columns again as plain text, for `as_written`.
    respell : callable
        Rewrites a number from the file's decimal and thousands marks to the usual ones.
    notes : list of str
        Sentences on what was skipped or assumed.

    Examples
    --------
    >>> import pandas as pd
    >>> from pyeoc.readers import Table
    >>> Table(pd.DataFrame({"Trunk width": [1.5], "kind": ["oak"]})).find("trunk_width", "target")
    'Trunk width'
    """

    frame: pd.DataFrame
    row_word: str = "row"
    target: str | None = None
    nominal: Sequence[str] = ()
    named: bool = True
    sparse: bool = False
    depth: int = 1
    weights: pd.Series | None = None
    missing_marks: Sequence[str] = ()
    reread: Callable[[list[str]], pd.DataFrame] | None = None
    respell: Callable[[str], str] = str
    notes: list[str] = field(default_factory=list)

    @property
    def is_typed(self) -> bool:
        """Whether the file stores values with their types, and not as text."""
        return self.row_word == "row"

    def find(self, column: str | int, parameter: str) -> str:
        """The column with this name, or at this position: from 1, "first" or "last"."""
        names, wanted = list(self.frame.columns), str(column).strip()
        if (name := self.match(wanted)) is not None:
            return name
        position = {"first": "1", "last": str(len(names)), "-1": str(len(names))}.get(
            wanted, wanted
        )
        if position.isdecimal() and 1 <= int(position) <= len(names):
            return str(names[int(position) - 1])
        raise ParameterError(
            f"There is no column {wanted!r} among {show_labels(names)}.",
            f"Give {{{parameter}}} a name, or a position from 1 to {len(names)}.",
        )

    def match(self, name: str) -> str | None:
        """The column of this name, or the only one that differs from it in case or punctuation."""
        return self.match_all([name])[0]

    def match_all(self, names: Sequence[str]) -> list[str | None]:
        """What `match` gives for each of these names."""
        columns = set(self.frame.columns.tolist())
        alike: dict[str, str | None] = {}
        for column in () if columns.issuperset(names) else columns:
            alike[loosely(column)] = None if loosely(column) in alike else column
        return [name if name in columns else alike.get(loosely(name)) for name in names]

    def as_written(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as the text that the file holds, with "" for an empty cell."""
        distinct = list(dict.fromkeys(names))
        if self.reread and distinct:
            return self.reread(distinct)[distinct].reindex(self.frame.index)
        return spelled(self.frame[distinct])

    def as_text(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as trimmed text, even where it spells numbers. Gaps stay gaps."""
        texts = self.frame[list(names)].copy(deep=False)
        parsed = [name for name, dtype in texts.dtypes.items() if not _is_trimmed(dtype)]
        for name, column in self.as_written(parsed).items():
            texts[name] = trimmed(column, self.missing_marks)
        return texts

    def first_cell(self, flagged: "pd.Series[bool]") -> str:
        """Where the first flagged cell of a column is."""
        return f"{self.row_word} {flagged.idxmax()}, column {flagged.name!r}"

    def first_flag(self, flags: pd.DataFrame) -> str:
        """Where the first flagged cell of several columns is."""
        return self.first_cell(flags[flags.loc[flags.any(axis=1).idxmax()].idxmax()])


def _is_trimmed(dtype: object) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and infer_dtype(dtype.categories) == "string"


def spelled(frame: pd.DataFrame) -> pd.DataFrame:
    """Typed columns as text, with "" for a gap."""
    texts = frame.astype(str).astype(object)
    for name in frame.select_dtypes("floating"):
        texts[name] = texts[name].str.removesuffix(".0")
    return texts.where(frame.notna(), "")


def trimmed(column: pd.Series, missing_marks: Sequence[str]) -> pd.Categorical:
    """Text as categories, so that this and each later step looks at a text once, not once a row."""
    return map_texts(column, partial(trim, frozenset(missing_marks)))


def trim(missing_marks: Container[str], text: str) -> str | None:
    text = unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())
    return text if text and text not in missing_marks else None


def map_texts(column: pd.Series, change: Callable[[str], str | None]) -> pd.Categorical:
    """The column with `change` applied to its distinct texts. Those that become equal merge."""
    codes, texts = pd.factorize(column)
    # The None at the end serves the gaps, whose code is -1.
    changed = np.array([*map(change, map(str, texts.tolist())), None], dtype=object)
    merged, categories = pd.factorize(changed)
    dtype = pd.CategoricalDtype(pd.Index(categories, dtype=object))
    return pd.Categorical.from_codes(merged[codes], dtype=dtype, validate=False)


def loosely(text: str) -> str:
    """The text without the differences that typing brings: case, spaces, stops, underscores."""
    return re.sub(r"[\s_]+|\.$", "", unicodedata.normalize("NFKC", text).casefold())


def text_columns(frame: pd.DataFrame) -> list[str]:
    return frame.columns[[dtype.kind in "OU" for dtype in frame.dtypes.tolist()]].tolist()


def positional_name(position: int) -> str:
    return f"column_{position}"


def unnamed_frame(cells: np.ndarray, first_column: int = 1) -> pd.DataFrame:
    names = [positional_name(first_column + i) for i in range(cells.shape[1])]
    return pd.DataFrame(cells, pd.RangeIndex(1, len(cells) + 1), names, copy=False)


def check_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"More than one column is called {show_labels(repeated)}; rename them.")


def require_room(n_rows: int, n_columns: int) -> None:
    """Refuse a table whose cells would not fit in memory twice, as they must while it is read."""
    _core.require_memory(
        (16.0 * n_rows + 200) * n_columns, f"A dense {n_rows:,} × {n_columns:,} table"
    )


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"
