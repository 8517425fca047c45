"""The codes that the number of classes determines. Each is int8, classes × columns."""

from math import comb

import numpy as np

from pyeoc import _core
from pyeoc.ecoc.checks import Code, check_n_classes, n_dichotomies

MAX_EXHAUSTIVE_CLASSES = 24


def one_per_class_code(n_classes: int) -> Code:
    """Make the code that sets each class against the rest.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.

    Returns
    -------
    ndarray of shape (n_classes, n_classes)
        The code, of +1 and -1 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.one_per_class_code(3).tolist()
    [[1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
    """
    code = _filled(check_n_classes(n_classes), n_classes, -1)
    np.fill_diagonal(code, 1)
    return code


def all_pairs_code(n_classes: int) -> Code:
    """Make the code that sets each pair of classes against the rest.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 3.

    Returns
    -------
    ndarray of shape (n_classes, pairs)
        The code, of +1 and -1 as int8.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.all_pairs_code(5).shape
    (5, 10)
    """
    return 2 * np.abs(one_vs_one_code(check_n_classes(n_classes, 3))) - np.int8(1)


def one_vs_one_code(n_classes: int) -> Code:
    """Make the code that sets each class against each later one, and leaves the rest out.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.

    Returns
    -------
    ndarray of shape (n_classes, pairs)
        The code, of +1, -1 and 0 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.one_vs_one_code(3).tolist()
    [[1, 1, 0], [-1, 0, 1], [0, -1, -1]]
    """
    code = _filled(check_n_classes(n_classes), comb(n_classes, 2), 0)
    firsts, seconds = np.triu_indices(n_classes, 1)
    code[firsts, np.arange(len(firsts))], code[seconds, np.arange(len(firsts))] = 1, -1
    return code


def ordinal_code(n_classes: int) -> Code:
    """Make a code for ordered classes: column j sets the classes after j against those up to j.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.

    Returns
    -------
    ndarray of shape (n_classes, n_classes - 1)
        The code, of +1 and -1 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.ordinal_code(3).tolist()
    [[-1, -1], [1, -1], [1, 1]]
    """
    code = _filled(check_n_classes(n_classes), n_classes - 1, -1)
    for row, word in enumerate(code):
        word[:row] = 1
    return code


def exhaustive_code(n_classes: int) -> Code:
    """Make the code of all dichotomies, in Kuncheva's order.

    Parameters
    ----------
    n_classes : int
        The number of rows, from 2 to 24.

    Returns
    -------
    ndarray of shape (n_classes, 2 ** (n_classes - 1) - 1)
        The code, of +1 and -1 as int8.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.exhaustive_code(3).tolist()
    [[1, 1, 1], [-1, -1, 1], [-1, 1, -1]]
    """
    n_classes = check_n_classes(n_classes)
    if n_classes > MAX_EXHAUSTIVE_CLASSES:
        raise ValueError(
            f"An exhaustive code for {n_classes} classes would have 2^{n_classes - 1} - 1 columns, "
            f"too many for memory; the limit is {MAX_EXHAUSTIVE_CLASSES} classes. "
            "Use a designed code."
        )
    code = _filled(n_classes, n_dichotomies(n_classes), 1)
    columns = np.arange(code.shape[1], dtype=np.uint32)
    for row in range(1, n_classes):
        code[row, columns & (1 << (n_classes - 1 - row)) == 0] = -1
    return code


def mixed_code(n_classes: int, n_pairs: int) -> Code:
    """One-per-class, then up to `n_pairs` columns of one-vs-one, spread evenly over the classes."""
    columns = np.arange(min(n_pairs, comb(n_classes, 2)))
    steps, firsts = np.divmod(columns, n_classes)
    pairs = _filled(n_classes, len(columns), 0)
    pairs[firsts, columns], pairs[(firsts + steps + 1) % n_classes, columns] = 1, -1
    return np.hstack([one_per_class_code(n_classes), pairs])


def _filled(n_classes: int, n_columns: int, value: int) -> Code:
    size = float(n_classes) * float(n_columns)
    _core.require_memory(size, f"A code of {n_classes:,} × {n_columns:,}")
    return np.full((n_classes, n_columns), value, dtype=np.int8)
