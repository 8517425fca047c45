"""Axes, tick labels and figure files, with matplotlib imported only when something is drawn."""

import io
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pyeoc._atomic import StrPath, atomic_writer
from pyeoc._checks import check_choice

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

Axes: TypeAlias = "matplotlib.axes.Axes"
Figure: TypeAlias = "matplotlib.figure.Figure"
Size = tuple[float, float]

MAIN, ACCENT, FAINT = "#1f6fb2", "#d9541e", "#9aa3ab"
# For `imshow`. A large matrix is shrunk before it is coloured, which is quicker.
SHARP_CELLS: dict[str, Any] = {"interpolation": "nearest", "interpolation_stage": "data"}

_SIZE = (6.4, 4.4)
_MAX_TICKS = 30
_MAX_LABEL_LENGTH = 36
# Without dates, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "png": {},
    "svg": {"Date": None},
}


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise ImportError("Pictures need matplotlib; run `pip install matplotlib`.")


def axes_for(ax: "Axes | None", size: Size = _SIZE) -> Axes:
    if ax is not None:
        return ax
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def save_figure(figure: "Axes | Figure", path: StrPath) -> None:
    """Write a figure as PDF, PNG or SVG, by the extension of `path`.

    A PDF is drawn in vectors and embeds TrueType fonts, as publishers ask. The file is written
    whole or not at all.

    Parameters
    ----------
    figure : matplotlib Axes or Figure
        What a `plot_` function returned, or the figure that holds it.
    path : str or path
        Without an extension, the file is a PNG.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pyeoc.plots import plot_code, save_figure
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "code.pdf")
    ...     save_figure(plot_code([[1, 1], [1, -1], [-1, 1]]), path)
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    extension = check_choice("extension", Path(path).suffix[1:].lower() or "png", _METADATA)
    content = _file_bytes(figure, extension)
    with atomic_writer(path) as file:
        file.write(content)


def write_figure(path: StrPath, draw: Callable[..., Any], size: Size = _SIZE) -> None:
    """Save what `draw(ax=...)` draws."""
    save_figure(_drawn(draw, size), path)


def png_bytes(draw: Callable[..., Any], size: Size = _SIZE) -> bytes:
    """What `draw(ax=...)` draws."""
    return _file_bytes(_drawn(draw, size), "png")


def _drawn(draw: Callable[..., Any], size: Size) -> Figure:
    """It needs no display, and leaves pyplot's state alone."""
    require_matplotlib()
    import matplotlib.figure

    figure = matplotlib.figure.Figure(size, layout="constrained")
    draw(ax=figure.add_subplot())
    return figure


def _file_bytes(drawing: Any, extension: str) -> bytes:
    from matplotlib import rc_context

    content = io.BytesIO()
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "pyeoc"}):
        drawing.figure.figure.savefig(
            content, format=extension, dpi=130, metadata=_METADATA[extension]
        )
    return content.getvalue()


def literal(text: Any) -> str:
    """A user's text, shortened, which matplotlib will not read as mathematics or hide."""
    shown = str(text)
    shown = shown if len(shown) <= _MAX_LABEL_LENGTH else shown[: _MAX_LABEL_LENGTH - 3] + "..."
    # A legend leaves out a label that starts with an underscore.
    return " " * shown.startswith("_") + shown.replace("$", r"\$")


def name_ticks(axis: Any, names: Sequence[Any], **style: Any) -> None:
    """Label positions 0, 1, ... with the names, or with evenly spaced ones if they are many."""
    positions = range(0, len(names), -(-len(names) // _MAX_TICKS))
    axis.set_ticks(positions, [literal(names[i]) for i in positions], fontsize=8, **style)
