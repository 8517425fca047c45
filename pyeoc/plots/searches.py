"""Pictures of one search."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pyeoc.plots.canvas import ACCENT, MAIN, Axes, axes_for
from pyeoc.plots.labels import objective_axis


def plot_history(selector: Any, *, objective: Any = None, ax: "Axes | None" = None) -> Axes:
    """The objective at each step of a search, on the search rows and any validation rows.

    Parameters
    ----------
    selector : fitted selector, or its `history_`
    objective : str or callable, default=None
        What the values measure, for the axis's title and unit. None is the selector's objective.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_history
    >>> from pyeoc.selection import GeneticSelector
    >>> votes, y = [[0, 0, 1], [1, 1, 1], [1, 0, 0], [1, 1, 0]], [0, 1, 0, 1]
    >>> plot_history(GeneticSelector(n_generations=5).fit(votes, y)).get_ylabel()
    'Vote error (%)'
    """
    if not isinstance(selector, Mapping):
        check_is_fitted(selector)
    history = getattr(selector, "history_", selector)
    title, unit = objective_axis(objective or getattr(selector, "objective", "objective"))
    ax = axes_for(ax)
    for key, label, colour in (
        ("objective", "Search rows", MAIN),
        ("validation", "Validation rows", ACCENT),
    ):
        if key in history:
            values = unit * np.asarray(history[key])
            ax.plot(
                np.arange(1, len(values) + 1),
                values,
                color=colour,
                label=label,
                marker="." * (len(values) < 30),
            )
    ax.set(xlabel="Step of the search", ylabel=title)
    ax.locator_params("x", integer=True)
    ax.legend()
    return ax


def plot_front(selector: Any, *, ax: "Axes | None" = None) -> Axes:
    """The best objective at each ensemble size, or at each cost.

    Parameters
    ----------
    selector : fitted selector
        One with a `front_`: `ExhaustiveSelector`, or `GeneticSelector(pareto=True)`.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_front
    >>> from pyeoc.selection import GeneticSelector
    >>> votes, y = [[0, 0, 1], [1, 1, 1], [1, 0, 0], [1, 1, 0]], [0, 1, 0, 1]
    >>> plot_front(GeneticSelector(pareto=True, n_generations=5).fit(votes, y)).get_xlabel()
    'Members'
    """
    check_is_fitted(selector)
    if not hasattr(selector, "front_"):
        raise ValueError("The selector has no front_; fit GeneticSelector(pareto=True).")
    front, ax = selector.front_, axes_for(ax)
    title, unit = objective_axis(selector.objective)
    ax.step(front["cost"], unit * front["objective"], "o-", where="post", color=MAIN)
    ax.set(xlabel="Members" if selector.costs is None else "Cost", ylabel=title)
    ax.locator_params("x", integer=selector.costs is None)
    return ax
