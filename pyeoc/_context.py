"""The deadline and the progress display of one fit."""

from dataclasses import dataclass
from math import inf
from time import time
from typing import Any, Self

from pyeoc._checks import check_number
from pyeoc._progress import Shown, check_progress


class OutOfTimeError(Exception):
    """Work that has no partial result met its deadline."""


@dataclass
class FitContext:
    """`deadline` is on the wall clock, which the machines of a cluster share.

    A context that has a `parent` also ends when that does.
    """

    deadline: float = inf
    progress: Shown = False
    parent: "FitContext | None" = None

    @classmethod
    def start(cls, time_limit: Any, progress: Any) -> Self:
        seconds = inf if time_limit is None else check_number("time_limit", time_limit)
        return cls(time() + seconds, check_progress(progress))

    @property
    def seconds_left(self) -> float:
        own = max(self.deadline - time(), 0.0)
        return own if self.parent is None else min(own, self.parent.seconds_left)

    @property
    def expired(self) -> bool:
        return self.seconds_left == 0

    def within(self, seconds: float) -> "FitContext":
        return FitContext(time() + seconds, self.progress, self)

    def check(self) -> None:
        if self.expired:
            raise OutOfTimeError

    def cancel(self) -> None:
        self.deadline = -inf
