"""What makes a code, or a size of code, usable."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_count

Code = NDArray[np.int8]

_PRODUCTS_PER_BLOCK = 1 << 22


def check_n_classes(n_classes: Any, low: int = 2) -> int:
    return check_count("n_classes", n_classes, low, _core.MAX_CLASSES)


def n_dichotomies(n_classes: int) -> int:
    return (1 << (n_classes - 1)) - 1


def check_length(n_classes: int, n_columns: Any) -> int:
    """`n_columns`, if that many can give each class its own word."""
    length = check_count("n_columns", n_columns)
    shortest = (n_classes - 1).bit_length()
    if length < shortest:
        raise ValueError(
            f"A code of {length} column{'s' * (length > 1)} cannot separate {n_classes} classes: "
            f"some rows would be equal. It needs at least {shortest} columns."
        )
    return length


def as_code(matrix: ArrayLike) -> Code:
    """A private copy in the notation of +1, -1 and 0. A matrix with no -1 is read as 1 and 0."""
    values = np.asarray(matrix)
    if values.ndim != 2 or values.shape[0] < 2 or values.shape[1] < 1:
        raise ValueError(
            "A code is a matrix of at least 2 rows (classes) and 1 column; "
            f"got shape {values.shape}."
        )
    foreign = (values != 0) & (values != 1) & (values != -1)
    if foreign.any():
        row, column = np.argwhere(foreign)[0]
        raise ValueError(
            f"A code's entries are -1, 0 and 1; row {row}, column {column} is "
            f"{values.item(row, column)!r}."
        )
    code = np.array(values, dtype=np.int8, order="C")
    return code if code.min() < 0 else code + code - np.int8(1)


def leading_signs(code: Code) -> NDArray[np.int8]:
    """Each column's first entry that is not 0. Times this, complementary columns are equal."""
    return code[(code != 0).argmax(axis=0), np.arange(code.shape[1])]


def rows_per_block(n_rows: int) -> int:
    """How many rows to multiply with all `n_rows` at once."""
    return max(1, _PRODUCTS_PER_BLOCK // n_rows)


def find_flaw(code: Code) -> str | None:
    """Why no classifier can be built on this code, or None if it is usable."""
    first_with: dict[bytes, int] = {}
    for row, word in enumerate(code):
        if (twin := first_with.setdefault(word.tobytes(), row)) != row:
            return f"rows {twin} and {row} are equal, so their classes cannot be told apart"
    one_sided = np.flatnonzero((code.max(axis=0) < 1) | (code.min(axis=0) > -1))
    if len(one_sided):
        return f"column {one_sided[0]} is constant: it needs a class on each side"
    if not code.all() and len(pairs := unopposed_pairs(code)):
        return f"no column puts rows {pairs[0, 0]} and {pairs[0, 1]} on opposite sides"
    return None


def unopposed_pairs(code: Code) -> NDArray[np.intp]:
    """The pairs of rows, the lower first, that no column puts on opposite sides."""
    _core.require_memory(20.0 * len(code) ** 2, "Comparing this code's rows")
    opposed = np.zeros((len(code), len(code)), dtype=bool)
    step = max(256, rows_per_block(len(code)))
    for start in range(0, code.shape[1], step):
        block = code[:, start : start + step]
        opposed |= (block > 0).astype(np.float32) @ (block < 0).astype(np.float32).T > 0
    return np.argwhere(np.triu(~(opposed | opposed.T), 1))


def check_code(matrix: ArrayLike) -> Code:
    """Check that a classifier can be built on a code.

    A ValueError names the flaw: equal rows, a constant column, or two classes that no column
    opposes.

    Parameters
    ----------
    matrix : array-like of shape (classes, columns)
        A matrix of +1, -1 and 0, or of 1 and 0 for the two sides.

    Returns
    -------
    ndarray of shape (classes, columns)
        A copy, of +1, -1 and 0 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.check_code([[1, 0], [0, 1], [0, 0]]).tolist()
    [[1, -1], [-1, 1], [-1, -1]]
    """
    code = as_code(matrix)
    if flaw := find_flaw(code):
        raise ValueError(f"This code is not usable: {flaw}.")
    return code
