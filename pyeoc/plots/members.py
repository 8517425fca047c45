"""Pictures of how a pool's members differ."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyeoc import _core, diversity
from pyeoc._checks import check_weights
from pyeoc.diversity.user_measure import MeasureLike
from pyeoc.outputs import encode_outputs
from pyeoc.plots.canvas import ACCENT, FAINT, MAIN, SHARP_CELLS, Axes, axes_for, name_ticks
from pyeoc.plots.labels import objective_label

# Of more pairs than this, one is drawn in each cell of a grid that is finer than the markers.
_MAX_POINTS = 50_000
_GRID_CELLS = 300


def plot_pairwise(
    X: Any,
    y: ArrayLike,
    measure: MeasureLike = "q",
    *,
    classes: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A heat map of one diversity measure, for every pair of members.

    Parameters
    ----------
    X : array-like, DataFrame, dict, list or Outputs
        The members' votes or probabilities.
    y : array-like of shape (n_samples,)
        The true labels.
    measure : str, Measure or callable, default="q"
        Any measure that `pyeoc.diversity.pairwise` takes.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_pairwise
    >>> votes, y = [[0, 0, 1], [1, 1, 1], [1, 0, 0], [1, 1, 0]], [0, 1, 0, 1]
    >>> plot_pairwise(votes, y, "disagreement").images[0].get_array().shape
    (3, 3)
    """
    outputs, truth = encode_outputs(X, y, classes)
    matrix = np.asarray(diversity.pairwise(outputs, outputs.classes[truth], measure))
    ax = axes_for(ax, (6.4, 5.2))
    image = ax.imshow(np.ma.masked_array(matrix, np.eye(len(matrix), dtype=bool)), **SHARP_CELLS)
    ax.figure.colorbar(image, ax=ax, label=objective_label(measure))
    if outputs.names is None:
        ax.set(xlabel="Member", ylabel="Member")
        ax.locator_params(integer=True)
    else:
        name_ticks(ax.xaxis, outputs.names, rotation=90)
        name_ticks(ax.yaxis, outputs.names)
    return ax


def kappa_error(X: Any, y: ArrayLike, *, classes: ArrayLike | None = None) -> pd.DataFrame:
    """Each pair's agreement on its labels, and its mean error.

    Parameters
    ----------
    X : array-like, DataFrame, dict, list or Outputs
        The members' votes or probabilities.
    y : array-like of shape (n_samples,)
        The true labels.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Returns
    -------
    DataFrame
        A row for each pair, with the positions "first" and "second", Cohen's "kappa", and the mean
        "error" as a fraction. Two members that always give one and the same label have kappa 1.

    References
    ----------
    D. Margineantu and T. Dietterich, "Pruning adaptive boosting", International Conference on
    Machine Learning, 1997.

    Examples
    --------
    >>> from pyeoc.plots import kappa_error
    >>> votes, y = [[0, 0, 1], [1, 1, 1], [1, 0, 0], [1, 1, 0]], [0, 1, 0, 1]
    >>> kappa_error(votes, y).iloc[0].tolist()
    [0.0, 1.0, 0.5, 0.125]
    """
    outputs, truth = encode_outputs(X, y, classes)
    if outputs.n_members < 2:
        raise ValueError("Pairs need at least two members; got 1.")
    _core.require_memory(50.0 * outputs.n_members**2, "The table of pairs")
    first, second = np.triu_indices(outputs.n_members, 1)
    kappa = np.asarray(diversity.pairwise(outputs, outputs.classes[truth], "kappa"))[first, second]
    errors = (outputs.votes != truth[:, None]).mean(axis=0)
    mean_error = (errors[first] + errors[second]) / 2
    return pd.DataFrame({"first": first, "second": second, "kappa": kappa, "error": mean_error})


def plot_kappa_error(
    X: Any,
    y: ArrayLike,
    support: ArrayLike | None = None,
    *,
    classes: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The kappa-error diagram: each pair's Cohen's kappa against its mean error.

    Of more than 50,000 pairs, those that others would cover are left out.

    Parameters
    ----------
    X : array-like, DataFrame, dict, list or Outputs
        The members' votes or probabilities.
    y : array-like of shape (n_samples,)
        The true labels.
    support : array-like of shape (n_members,), default=None
        A selector's `support_` or `weights_`. The pairs of kept members stand out.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    References
    ----------
    D. Margineantu and T. Dietterich, "Pruning adaptive boosting", International Conference on
    Machine Learning, 1997.

    Examples
    --------
    >>> from pyeoc.plots import plot_kappa_error
    >>> votes, y = [[0, 0, 1], [1, 1, 1], [1, 0, 0], [1, 1, 0]], [0, 1, 0, 1]
    >>> plot_kappa_error(votes, y, [True, True, False]).get_ylabel()
    'Mean error of the pair (%)'
    """
    pairs = kappa_error(X, y, classes=classes)
    kept = check_weights("support", support, pairs["second"].max() + 1)
    ax, size = axes_for(ax), 8 if len(pairs) > 500 else 24
    _scatter(ax, pairs, s=size, c=MAIN if kept is None else FAINT, alpha=0.6, label="All pairs")
    if kept is not None:
        chosen = pairs[(kept[pairs["first"]] > 0) & (kept[pairs["second"]] > 0)]
        _scatter(ax, chosen, s=size, c=ACCENT, label="Kept pairs")
        ax.legend()
    ax.set(xlabel="Cohen's kappa (lower is more diverse)", ylabel="Mean error of the pair (%)")
    return ax


def _scatter(ax: Axes, pairs: pd.DataFrame, **style: Any) -> None:
    points = pairs[["kappa", "error"]].to_numpy()
    if len(points) > _MAX_POINTS:
        spans = np.maximum(np.ptp(points, axis=0), 1e-12)
        cells = ((points - points.min(axis=0)) / spans * _GRID_CELLS).astype(np.intp)
        points = points[~pd.Index(cells[:, 0] * (_GRID_CELLS + 1) + cells[:, 1]).duplicated()]
    ax.scatter(points[:, 0], 100 * points[:, 1], linewidths=0, **style)
