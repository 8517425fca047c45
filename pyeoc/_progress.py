"""Progress of long loops, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any, Literal, TypeVar

Item = TypeVar("Item")
Shown = bool | Literal["auto"]

_BAR_WIDTH = 24
_SECONDS_BETWEEN_REDRAWS = 0.1
_SECONDS_BETWEEN_LOG_LINES = 5.0
_SECONDS_BEFORE_AUTOMATIC_BAR = 2.0


def check_progress(progress: Any) -> Shown:
    if progress not in ("auto", True, False):
        raise ValueError(f'progress must be "auto", True or False; got {progress!r}.')
    return "auto" if progress == "auto" else bool(progress)


def announce(message: str, shown: bool) -> None:
    if shown:
        print(message, file=sys.stderr, flush=True)


def tracked(items: Iterable[Item], total: int, label: str, shown: Shown) -> Iterator[Item]:
    """The items, counted in a bar on a terminal or in a notebook, and in a few lines in a log.

    "auto" draws only the bar, and only once the loop has proved to be long.
    """
    redraws = bool(shown) and _can_redraw()
    if not (redraws or shown is True):
        yield from items
        return
    pause = _SECONDS_BETWEEN_REDRAWS if redraws else _SECONDS_BETWEEN_LOG_LINES
    delay = _SECONDS_BEFORE_AUTOMATIC_BAR if shown == "auto" else 0.0
    start = last_shown = monotonic()
    drawn = False
    try:
        for done, item in enumerate(items, 1):
            now = monotonic()
            if now - start >= delay and (done == total or now - last_shown > pause):
                last_shown, drawn = now, True
                bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, ".")
                line = f"{label} [{bar}] {done:,}/{total:,}, {now - start:.0f} s"
                print(f"\r{line}" if redraws else f"{line}\n", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if redraws and drawn:
            print(file=sys.stderr)


def _can_redraw() -> bool:
    # A program without a console has no standard error at all.
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
