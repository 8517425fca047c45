"""The picture of an output code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyeoc.ecoc import row_distances
from pyeoc.ecoc.checks import Code, as_code
from pyeoc.plots.canvas import SHARP_CELLS, Axes, axes_for, name_ticks

CODE_SIZE = (9.5, 4.2)

_MAX_CLASSES_WITH_FIGURES = 16


def plot_code(
    code: ArrayLike, classes: Sequence[Any] | None = None, *, ax: Axes | None = None
) -> Axes:
    """A code matrix, and beside it the distance between each two of its rows.

    The two panels are the returned axes' `child_axes`.

    Parameters
    ----------
    code : array-like of shape (n_classes, n_columns)
        Of +1, -1 and 0, or of ones and zeros.
    classes : sequence, default=None
        The name of each row. None numbers them.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.ecoc import exhaustive_code
    >>> from pyeoc.plots import plot_code
    >>> plot_code(exhaustive_code(4)).child_axes[1].get_title()
    'Row distances (minimum 4)'
    """
    matrix = as_code(code)
    names = list(range(len(matrix)) if classes is None else classes)
    if len(names) != len(matrix):
        raise ValueError(f"The code has {len(matrix)} rows, but {len(names)} classes are named.")
    ax = axes_for(ax, CODE_SIZE)
    ax.set_axis_off()
    _draw_matrix(ax.inset_axes((0, 0, 0.46, 1)), matrix, names)
    _draw_distances(ax.inset_axes((0.5, 0, 0.45, 1)), matrix, names)
    return ax


def _draw_matrix(ax: Axes, matrix: Code, names: list[Any]) -> None:
    ax.imshow(matrix, cmap="Greys", vmin=-1, vmax=1, aspect="auto", **SHARP_CELLS)
    ax.set(xlabel="Column", ylabel="Class")
    ax.set_title("Code (black +1, white −1, grey 0)", fontsize=10)
    ax.locator_params("x", integer=True)
    name_ticks(ax.yaxis, names)


def _draw_distances(ax: Axes, matrix: Code, names: list[Any]) -> None:
    distances = np.ma.masked_array(row_distances(matrix), np.eye(len(matrix), dtype=bool))
    image = ax.imshow(distances, cmap="YlGnBu", vmin=0, aspect="auto", **SHARP_CELLS)
    ax.set(xlabel="Class", yticks=[])
    ax.set_title(f"Row distances (minimum {distances.min():g})", fontsize=10)
    name_ticks(ax.xaxis, names, rotation=90 * any(len(str(name)) > 1 for name in names))
    if len(matrix) > _MAX_CLASSES_WITH_FIGURES:
        ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)))
        return
    for (row, column), distance in np.ma.ndenumerate(distances):
        colour = "white" if distance > distances.max() / 2 else "black"
        ax.text(column, row, f"{distance:g}", ha="center", va="center", color=colour, size=8)
