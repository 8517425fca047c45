"""scikit-learn's fitted trees in the compiled core, and the check that lets a fast path be used."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.validation import check_array

from pyeoc import _core
from pyeoc._rows import count_rows, take_rows, without_frame

_CHECKED_ROWS = 64


class SpotCheck:
    """Compares a shortcut with the models themselves, on rows that are being predicted.

    It runs on the first call, and again on any call with more rows until 64 have been compared.
    One failure is final.
    """

    def __init__(self) -> None:
        self.n_rows = 0
        self.failed = False

    def passes(self, X: Any, agree: Callable[[Any], bool]) -> bool:
        count = min(count_rows(X), _CHECKED_ROWS)
        if count > self.n_rows and not self.failed:
            self.failed |= not agree(take_rows(X, np.arange(count) * count_rows(X) // count))
            self.n_rows = count
        return not self.failed


def is_numeric_tree(estimator: Any) -> bool:
    """Whether this is a tree that splits at thresholds. A subclass may predict in its own way."""
    plain = type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)
    return plain and getattr(estimator, "is_categorical_", None) is None


def add_tree(
    trees: _core.TreePool,
    estimator: Any,
    codes: NDArray[np.uint16],
    features: NDArray[np.intp] | None = None,
    votes_only: bool = False,
) -> None:
    """`codes` and `features` place the tree's own classes and columns among those of `trees`."""
    tree = estimator.tree_
    values = tree.value[:, 0]
    trees.add(
        tree.children_left,
        tree.children_right,
        tree.feature if features is None else features.take(tree.feature, mode="clip"),
        tree.threshold,
        tree.missing_go_to_left,
        np.eye(len(codes))[values.argmax(axis=1)] if votes_only else values,
        codes,
    )


def as_tree_rows(X: Any) -> NDArray[np.float32]:
    return check_array(
        without_frame(X), dtype=np.float32, order="C", ensure_all_finite="allow-nan", input_name="X"
    )
