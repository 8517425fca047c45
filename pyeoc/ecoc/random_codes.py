"""Random codes, mended where the draw is not usable."""

import numpy as np

from pyeoc import _core
from pyeoc._checks import check_number, draw_seed
from pyeoc._types import Seed
from pyeoc.ecoc.checks import (
    Code,
    check_length,
    check_n_classes,
    leading_signs,
    n_dichotomies,
    unopposed_pairs,
)

_SIGNS = np.array([-1, 1], dtype=np.int8)


def random_code(n_classes: int, n_columns: int, random_state: Seed = None) -> Code:
    """Draw a code with distinct rows and distinct dichotomies.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.
    n_columns : int
        The length, at least ⌈log2 n_classes⌉. It is capped at the number of distinct columns.
    random_state : int, RandomState or Generator, default=None
        Draws the entries.

    Returns
    -------
    ndarray of shape (n_classes, columns)
        The code, of +1 and -1 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.random_code(4, 10, random_state=0).shape
    (4, 7)
    """
    n_classes = check_n_classes(n_classes)
    n_columns = min(check_length(n_classes, n_columns), n_dichotomies(n_classes))
    return _draw_usable(n_classes, n_columns, 1.0, random_state)


def sparse_random_code(
    n_classes: int, n_columns: int, density: float = 0.5, random_state: Seed = None
) -> Code:
    """Draw a code whose columns are distinct, and each leave some classes out.

    If the draw leaves two classes unopposed, the first ⌈log2 n_classes⌉ columns are dense ones that
    mend it.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.
    n_columns : int
        The length, at least ⌈log2 n_classes⌉. It is capped at the number of distinct columns.
    density : float, default=0.5
        The probability that a class takes part in a column.
    random_state : int, RandomState or Generator, default=None
        Draws the entries.

    Returns
    -------
    ndarray of shape (n_classes, columns)
        The code, of +1, -1 and 0 as int8.

    References
    ----------
    .. [1] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", Journal of Machine Learning Research 1, 2000.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.sparse_random_code(6, 20, random_state=0).shape
    (6, 20)
    """
    n_classes = check_n_classes(n_classes)
    if check_number("density", density, 0, 1) == 1:
        return random_code(n_classes, n_columns, random_state)
    n_distinct = (3**n_classes - 2 ** (n_classes + 1) + 1) // 2
    n_columns = min(check_length(n_classes, n_columns), n_distinct)
    return _draw_usable(n_classes, n_columns, density, random_state)


def _draw_usable(n_classes: int, n_columns: int, density: float, random_state: Seed) -> Code:
    _core.require_memory(16.0 * n_classes * n_columns, f"A code of {n_classes:,} × {n_columns:,}")
    rng = np.random.default_rng(draw_seed(random_state))
    code = _distinct_columns(np.empty((n_classes, 0), np.int8), n_columns, density, rng)
    if _opposes_all_pairs(code):
        return code
    naming = _naming_columns(n_classes, rng)
    return _distinct_columns(np.hstack([naming, code]), n_columns, density, rng)


def _opposes_all_pairs(code: Code) -> bool:
    if code.all():
        return len({word.tobytes() for word in code}) == len(code)
    return not len(unopposed_pairs(code))


def _naming_columns(n_classes: int, rng: np.random.Generator) -> Code:
    """The fewest columns that give each class a word of its own: the digits of a random number."""
    digits = np.arange((n_classes - 1).bit_length())
    return _SIGNS[rng.permutation(n_classes)[:, None] >> digits & 1]


def _distinct_columns(
    start: Code, n_columns: int, density: float, rng: np.random.Generator
) -> Code:
    """The first `n_columns` distinct ones among those of `start` and then random columns."""
    n_classes = len(start)
    found: dict[bytes, Code] = {}
    candidates = start.T
    while True:
        leading = leading_signs(candidates.T)[:, None]
        n_before = len(found)
        for column, canonical in zip(candidates, candidates * leading, strict=True):
            found.setdefault(canonical.tobytes(), column)
            if len(found) == n_columns:
                return np.stack(list(found.values()), axis=1)
        if density < 1 and len(found) - n_before < len(candidates) / 8:
            # Columns of this density are running out; at 2/3 all are about equally likely.
            density = (density + 2 / 3) / 2
        candidates = _two_sided_columns(n_classes, n_columns, density, rng)


def _two_sided_columns(
    n_classes: int, n_columns: int, density: float, rng: np.random.Generator
) -> Code:
    """Random columns, as rows, each with a class on either side."""
    columns = rng.choice(_SIGNS, (n_columns, n_classes))
    if density < 1:
        columns *= rng.random(columns.shape, dtype=np.float32) < density
    one_sided = np.flatnonzero((columns.max(axis=1) < 1) | (columns.min(axis=1) > -1))
    first = rng.integers(n_classes, size=len(one_sided))
    columns[one_sided, first] = 1
    columns[one_sided, (first + rng.integers(1, n_classes, len(one_sided))) % n_classes] = -1
    return columns
