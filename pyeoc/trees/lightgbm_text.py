"""LightGBM's text format, as the arrays of `AdditiveTrees`."""

import re
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

# LightGBM reads a number as zero up to this magnitude.
ZERO_MAGNITUDE = float(np.float32(1e-35))

# The bits of a split's decision_type.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8


def parse_model(text: str) -> dict[str, Any]:
    """The fields of `AdditiveTrees`, from what `Booster.model_to_string` returns."""
    header, _, body = text.partition("\nend of trees")[0].partition("\nTree=")
    if "\nis_linear=1" in body:
        raise ValueError(
            "This booster has linear models in its leaves. Fit it without linear_tree."
        )
    n_outputs = int(_numbers(header, "num_tree_per_iteration")[0])
    split_counts = _numbers(body, "num_leaves") - 1
    values = _numbers(body, "leaf_value", np.float64)
    if "\naverage_output\n" in header:
        values /= len(split_counts) // n_outputs

    decisions = _numbers(body, "decision_type")
    categorical = decisions & _CATEGORICAL > 0
    thresholds = _numbers(body, "threshold", np.float64)
    level_counts = np.zeros(len(decisions), np.int64)
    level_counts[categorical], levels = _level_sets(body)
    # A feature that had no gaps in training reads NaN as zero.
    has_default = decisions & (_ZERO_IS_MISSING | _NAN_IS_MISSING) > 0
    missing_left = np.where(has_default, decisions & _DEFAULT_LEFT > 0, thresholds >= 0)
    return {
        "n_features": int(_numbers(header, "max_feature_idx")[0]) + 1,
        "base": np.zeros(n_outputs),
        "split_counts": split_counts,
        "tree_outputs": np.arange(len(split_counts)) % n_outputs,
        "features": _numbers(body, "split_feature"),
        "thresholds": np.where(categorical, -np.inf, _clear_of_zero(thresholds)),
        "children": np.column_stack([_numbers(body, "left_child"), _numbers(body, "right_child")]),
        "missing_left": missing_left & ~categorical,
        "zero_missing": (decisions & _ZERO_IS_MISSING > 0) & ~categorical,
        "level_counts": level_counts,
        "levels": levels,
        "values": values[:, None],
    }


def _numbers(text: str, key: str, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """The numbers on all the lines that start with `key=`."""
    return np.fromstring(" ".join(re.findall(f"\n{key}=(.+)", text)), dtype, sep=" ")


def _clear_of_zero(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Moves thresholds so that every number which LightGBM reads as zero goes where zero does."""
    edges = np.where(thresholds < 0, np.nextafter(-ZERO_MAGNITUDE, -1), ZERO_MAGNITUDE)
    return np.where(np.abs(thresholds) <= ZERO_MAGNITUDE, edges, thresholds)


def _level_sets(body: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many levels each categorical split sends left, and those levels.

    Each split has a bitset of 32-bit words. A tree lists where its bitsets end, after a zero.
    """
    boundaries = _numbers(body, "cat_boundaries")
    word_counts = np.diff(boundaries)[boundaries[1:] > 0]
    starts = np.cumsum(word_counts) - word_counts
    words = _numbers(body, "cat_threshold").astype("<u4")
    used = np.flatnonzero(words)
    word, bit = np.divmod(
        np.flatnonzero(np.unpackbits(words[used].view(np.uint8), bitorder="little")), 32
    )
    split = (np.searchsorted(starts, used, side="right") - 1)[word]
    return np.bincount(split, minlength=len(starts)), 32 * (used[word] - starts[split]) + bit
