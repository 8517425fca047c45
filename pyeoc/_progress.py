"""Progress of long loops, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

_BAR_WIDTH = 24
_SECONDS_BETWEEN_REDRAWS = 0.1
_SECONDS_BETWEEN_LOG_LINES = 5.0


def announce(message: str, shown: bool) -> None:
    if shown:
        print(message, file=sys.stderr, flush=True)


def tracked(items: Iterable[Item], total: int, label: str, shown: bool) -> Iterator[Item]:
    """The items, counted in a bar on a terminal or in a notebook, and in a few lines in a log."""
    redraws = shown and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    pause = _SECONDS_BETWEEN_REDRAWS if redraws else _SECONDS_BETWEEN_LOG_LINES
    start = last_shown = monotonic()
    done = 0
    try:
        for done, item in enumerate(items, 1):
            if shown and (done == total or monotonic() - last_shown > pause):
                last_shown = monotonic()
                bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, ".")
                line = f"{label} [{bar}] {done:,}/{total:,}, {last_shown - start:.0f} s"
                shown_line = f"\r{line}" if redraws else f"{line}\n"
                print(shown_line, end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if redraws and done:
            print(file=sys.stderr)
