"""Running any selector, built-in or the user's, on outputs that are encoded already."""

import warnings
from typing import Any, TypeGuard

import numpy as np

from pyeoc._estimators import takes_keyword
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.base import BaseSelector, WeakEnsembleWarning
from pyeoc.selection.contract import Selector
from pyeoc.selection.problem import SearchResult
from pyeoc.selection.progress import Progress


def fit_selector(
    selector: Selector,
    rows: LabelledOutputs,
    validation: LabelledOutputs | None = None,
    progress: Progress = False,
) -> Selector:
    """Fit the selector in place, and return it.

    A `fit` of the user's own, in a subclass too, is called with the outputs and their labels.
    """
    if _inherits(selector, "fit"):
        return selector.fit_labelled(rows, validation, progress=progress)
    options: dict[str, Any] = {"sample_weight": rows.weights}
    if validation is not None:
        options |= {"X_val": validation.outputs, "y_val": validation.labels}
        options["sample_weight_val"] = validation.weights
    selector.fit(rows.outputs, rows.labels, **{k: v for k, v in options.items() if v is not None})
    return selector


def search_with(
    selector: Selector, rows: LabelledOutputs, validation: LabelledOutputs
) -> SearchResult:
    """What the selector chooses, for a caller that searches the same rows many times.

    The caller answers for the rows being distinct, and judges weak ensembles itself.
    """
    if _inherits(selector, "fit", "fit_labelled"):
        return selector.search(rows, validation, progress=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", WeakEnsembleWarning)
        fit_selector(selector, rows, validation if takes_keyword(selector.fit, "X_val") else None)
    return SearchResult(
        np.asarray(selector.weights_, dtype=np.float64),
        getattr(selector, "objective_value_", np.nan),
        getattr(selector, "history_", None),
    )


def _inherits(selector: Selector, *methods: str) -> TypeGuard[BaseSelector]:
    """Whether these methods are the built-in ones, so that skipping them skips no user's code."""
    return all(getattr(type(selector), m, None) is getattr(BaseSelector, m) for m in methods)
