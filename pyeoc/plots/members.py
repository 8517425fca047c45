"""Pictures of how a pool's members differ."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyeoc import _core, diversity
from pyeoc._checks import check_weights
from pyeoc.outputs import encode_outputs
from pyeoc.plots.canvas import ACCENT, FAINT, MAIN, Axes, axes_for, name_ticks


def plot_pairwise(
    X: Any,
    y: ArrayLike,
    measure: str = "q",
    *,
    classes: ArrayLike | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """A heat map of one diversity measure for every pair of members, from their outputs `X`."""
    outputs, truth = encode_outputs(X, y, classes)
    matrix = np.asarray(diversity.pairwise(outputs, outputs.classes[truth], measure))
    ax = axes_for(ax, (6.4, 5.2))
    image = ax.imshow(
        np.ma.masked_array(matrix, np.eye(len(matrix), dtype=bool)), interpolation="nearest"
    )
    ax.figure.colorbar(image, ax=ax, label=measure)
    if outputs.names is None:
        ax.set(xlabel="Member", ylabel="Member")
    else:
        name_ticks(ax.xaxis, outputs.names, rotation=90)
        name_ticks(ax.yaxis, outputs.names)
    return ax


def kappa_error(X: Any, y: ArrayLike, *, classes: ArrayLike | None = None) -> pd.DataFrame:
    """For each pair of members: their positions, Cohen's kappa on their labels, their mean error.

    Two members that always give one and the same label have a kappa of 1.
    """
    outputs, truth = encode_outputs(X, y, classes)
    if outputs.n_members < 2:
        raise ValueError("Pairs need at least two members; got 1.")
    _core.require_memory(50.0 * outputs.n_members**2, "The table of pairs")
    votes = np.ascontiguousarray(outputs.votes.T)
    first, second = np.triu_indices(len(votes), 1)
    observed = np.concatenate([(votes[i + 1 :] == row).mean(axis=1) for i, row in enumerate(votes)])
    shares = np.array([np.bincount(row, minlength=outputs.n_classes) for row in votes]) / len(truth)
    room = 1 - (shares @ shares.T)[first, second]
    kappa = 1 - np.divide(1 - observed, room, out=np.zeros_like(room), where=room > 0)
    errors = (votes != truth).mean(axis=1)
    mean_error = (errors[first] + errors[second]) / 2
    return pd.DataFrame({"first": first, "second": second, "kappa": kappa, "error": mean_error})


def plot_kappa_error(
    X: Any,
    y: ArrayLike,
    support: ArrayLike | None = None,
    *,
    classes: ArrayLike | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """Margineantu and Dietterich's diagram. Pairs within a selector's `support` stand out."""
    pairs = kappa_error(X, y, classes=classes)
    ax = axes_for(ax)
    style: dict[str, Any] = {"s": 8 if len(pairs) > 500 else 24, "linewidths": 0}
    kept = check_weights("support", support, pairs["second"].max() + 1)
    colour = MAIN if kept is None else FAINT
    ax.scatter(
        pairs["kappa"], 100 * pairs["error"], c=colour, alpha=0.6, label="all pairs", **style
    )
    if kept is not None:
        chosen = pairs[(kept[pairs["first"]] > 0) & (kept[pairs["second"]] > 0)]
        ax.scatter(chosen["kappa"], 100 * chosen["error"], c=ACCENT, label="kept pairs", **style)
        ax.legend()
    ax.set(xlabel="Cohen's kappa (lower is more diverse)", ylabel="Mean error of the pair (%)")
    return ax
