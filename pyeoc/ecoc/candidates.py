"""The codes that the classifier knows by name, and those that "auto" tries."""

from collections.abc import Callable
from math import ceil

from pyeoc._checks import check_choice
from pyeoc.ecoc import standard
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.random_codes import random_code, sparse_random_code
from pyeoc.ecoc.search import design_code

# Unstable learners such as trees gain from more columns, but little beyond this many.
_LONG = 128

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


def candidate_codes(
    name: str, n_classes: int, n_columns: int, max_columns: int, seed: int
) -> dict[str, Code]:
    """The one code of this name, or those that "auto" chooses among."""
    check_choice("code", name, ["auto", *_SIZED, *_FIXED])
    if name in _FIXED:
        return {name: _FIXED[name](n_classes)}
    if name in _SIZED:
        return {name: _SIZED[name](n_classes, n_columns, random_state=seed)}

    codes = {"designed": design_code(n_classes, min(n_columns, max_columns), seed)}
    if n_classes == 2:
        return codes
    # Linear learners need simple dichotomies: single pairs if affordable, else single classes.
    if n_classes * (n_classes - 1) // 2 <= max_columns:
        codes["one_vs_one"] = standard.one_vs_one_code(n_classes)
    elif n_classes <= max_columns:
        codes["one_per_class"] = standard.one_per_class_code(n_classes)
    long = min(_LONG, max_columns)
    codes["sparse_random"] = sparse_random_code(n_classes, long, random_state=seed)
    if (longer := design_code(n_classes, long, seed)).shape[1] > codes["designed"].shape[1]:
        codes["long_designed"] = longer
    return codes
