"""The codes that the number of classes determines. Each is int8, classes × columns."""

import numpy as np

from pyeoc import _core
from pyeoc.ecoc.checks import Code, check_n_classes, n_dichotomies

MAX_EXHAUSTIVE_CLASSES = 24


def one_per_class_code(n_classes: int) -> Code:
    """Each class against the rest."""
    code = _filled(check_n_classes(n_classes), n_classes, -1)
    np.fill_diagonal(code, 1)
    return code


def all_pairs_code(n_classes: int) -> Code:
    """Each pair of classes against the rest. It needs at least 3 classes."""
    return _pair_code(check_n_classes(n_classes, 3), second=1, rest=-1)


def one_vs_one_code(n_classes: int) -> Code:
    """Each class against each later one, with the rest left out."""
    return _pair_code(check_n_classes(n_classes), second=-1, rest=0)


def ordinal_code(n_classes: int) -> Code:
    """For ordered classes: column j puts the classes after j against those up to j."""
    code = _filled(check_n_classes(n_classes), n_classes - 1, -1)
    for row, word in enumerate(code):
        word[:row] = 1
    return code


def exhaustive_code(n_classes: int) -> Code:
    """All 2^(n_classes - 1) - 1 dichotomies, in Kuncheva's order, for up to 24 classes."""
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


def _pair_code(n_classes: int, second: int, rest: int) -> Code:
    code = _filled(n_classes, n_classes * (n_classes - 1) // 2, rest)
    firsts, seconds = np.triu_indices(n_classes, 1)
    columns = np.arange(code.shape[1])
    code[firsts, columns] = 1
    code[seconds, columns] = second
    return code


def _filled(n_classes: int, n_columns: int, value: int) -> Code:
    size = float(n_classes) * float(n_columns)
    _core.require_memory(size, f"A code of {n_classes:,} × {n_columns:,}")
    return np.full((n_classes, n_columns), value, dtype=np.int8)
