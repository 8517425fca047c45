"""Axes, tick labels and image bytes, with matplotlib imported only when something is drawn."""

import io
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

from pyeoc._atomic import StrPath, atomic_writer

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
Size = tuple[float, float]

MAIN, ACCENT, FAINT = "#1f6fb2", "#d9541e", "#9aa3ab"

_SIZE = (6.4, 4.4)
_MOST_TICKS = 30
_LONGEST_LABEL = 32


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise ImportError("Pictures need matplotlib; run `pip install matplotlib`.")


def axes_for(ax: "Axes | None", size: Size = _SIZE) -> Axes:
    if ax is not None:
        return ax
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def png_bytes(draw: Callable[..., Any], size: Size = _SIZE) -> bytes:
    """What `draw(ax=...)` draws. It needs no display and leaves pyplot's state alone."""
    require_matplotlib()
    from matplotlib.figure import Figure

    figure, image = Figure(size, layout="constrained"), io.BytesIO()
    draw(ax=figure.add_subplot())
    figure.savefig(image, format="png", dpi=130)
    return image.getvalue()


def write_png(path: StrPath, draw: Callable[..., Any], size: Size = _SIZE) -> None:
    with atomic_writer(path) as file:
        file.write(png_bytes(draw, size))


def literal(text: Any) -> str:
    """A user's text, shortened, which matplotlib will not read as mathematics."""
    shown = str(text)
    shown = shown if len(shown) <= _LONGEST_LABEL else shown[: _LONGEST_LABEL - 3] + "..."
    return shown.replace("$", r"\$")


def name_ticks(axis: Any, names: Sequence[Any], **style: Any) -> None:
    """Label positions 0, 1, ... with the names, or with evenly spaced ones if they are many."""
    positions = range(0, len(names), -(-len(names) // _MOST_TICKS))
    axis.set_ticks(positions, [literal(names[i]) for i in positions], fontsize=8, **style)
