"""The codes that the classifier knows by name."""

from collections.abc import Callable
from math import ceil

from pyeoc._checks import check_choice
from pyeoc.ecoc import standard
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.random_codes import random_code, sparse_random_code
from pyeoc.ecoc.search import design_code

_SIZED: dict[str, Callable[..., Code]] = {
    "designed": design_code,
    "random": random_code,
    "sparse_random": sparse_random_code,
}
_FIXED: dict[str, Callable[[int], Code]] = {
    "one_per_class": standard.one_per_class_code,
    "all_pairs": standard.all_pairs_code,
    "exhaustive": standard.exhaustive_code,
    "one_vs_one": standard.one_vs_one_code,
    "ordinal": standard.ordinal_code,
}


def code_length(code_size: float, n_classes: int) -> int:
    # Rounding first keeps 1.1 × 50 from becoming 56.
    return max(1, ceil(round(code_size * n_classes, 9)))


def named_code(name: str, n_classes: int, n_columns: int, seed: int) -> Code:
    check_choice("code", name, ["auto", *_SIZED, *_FIXED])
    if name in _FIXED:
        code = _FIXED[name](n_classes)
    else:
        code = _SIZED[name](n_classes, n_columns, random_state=seed)
    # A lone column's label 1 is then the second class, as the estimator's parameters may assume.
    return code * code[1] if code.shape == (2, 1) else code
