"""Pictures of one search."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pyeoc.plots.canvas import ACCENT, MAIN, Axes, axes_for, literal


def plot_history(selector: Any, *, ax: "Axes | None" = None) -> Axes:
    """The objective at each step on both sets of rows, from a fitted selector or its `history_`."""
    if not isinstance(selector, Mapping):
        check_is_fitted(selector)
    history = getattr(selector, "history_", selector)
    ax = axes_for(ax)
    for key, label, colour in (
        ("objective", "search rows", MAIN),
        ("validation", "validation rows", ACCENT),
    ):
        if key in history:
            ax.plot(np.arange(1, len(history[key]) + 1), history[key], color=colour, label=label)
    ax.set(xlabel="Generation or round", ylabel=_objective_name(selector))
    ax.legend()
    return ax


def plot_front(selector: Any, *, ax: "Axes | None" = None) -> Axes:
    """The best objective at each size, or at each cost, from a fitted selector's `front_`."""
    check_is_fitted(selector)
    if not hasattr(selector, "front_"):
        raise ValueError("The selector has no front_; fit GeneticSelector(pareto=True).")
    front, ax = selector.front_, axes_for(ax)
    ax.step(front["cost"], front["objective"], "o-", where="post", color=MAIN)
    ax.set(xlabel="Members" if selector.costs is None else "Cost", ylabel=_objective_name(selector))
    ax.locator_params("x", integer=selector.costs is None)
    return ax


def _objective_name(selector: Any) -> str:
    objective = getattr(selector, "objective", None)
    return literal(
        objective if isinstance(objective, str) else getattr(objective, "__name__", "Objective")
    )
