"""The progress of a search."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Literal

from pyeoc._progress import announce, tracked

Callback = Callable[[int, int], None]
Progress = Literal["auto"] | bool | Callback | None

_QUIET_SECONDS = 1.0


class _Bar:
    """Shows a search that has lasted for `delay` seconds."""

    def __init__(self, label: str, delay: float) -> None:
        self._label, self._due = label, monotonic() + delay
        self._steps: Iterator[int] | None = None
        self._done = 0

    def __call__(self, done: int, total: int) -> None:
        if self._steps is None:
            if monotonic() < self._due:
                return
            announce(f"{self._label}: {done:,} of {total:,} steps done.", True)
            self._steps = tracked(range(total), total, self._label, True)
        while self._done < done:
            self._done = next(self._steps) + 1


def progress_callback(progress: Progress, label: str, is_slow: bool) -> Callback | None:
    """What the core calls after each step, for the `progress` argument of `fit`."""
    if callable(progress):
        return progress
    if progress not in ("auto", None, True, False):
        raise ValueError(
            f"progress must be 'auto', a bool or a function of (done, total); got {progress!r}."
        )
    if progress is True:
        return _Bar(label, delay=0)
    return _Bar(label, _QUIET_SECONDS) if is_slow and progress is not False else None
