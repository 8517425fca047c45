"""pyeoc's own objects inside other libraries' objects, such as the steps of a Pipeline.

skops would store their `__dict__` and then distrust them, so it gets stand-ins. Both swaps are
made by `copy.deepcopy`, which reaches wherever an object keeps its parts.
"""

import pickle
from collections.abc import Callable
from copy import deepcopy
from inspect import isroutine
from io import BytesIO
from typing import Any

from pyeoc.persistence.classes import is_savable

_RESTORE = "restore a stand-in"


class StandIn:
    def __init__(self, description: str) -> None:
        self.description = description

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        return memo[_RESTORE](type(self).__name__, deepcopy(vars(self), memo))


def swap_out(foreign: Any, describe: Callable[[Any], str]) -> Any:
    """`foreign`, or if it holds pyeoc's objects, a copy with stand-ins for them."""
    finder = _OwnObjectFinder()
    finder.dump(foreign)
    stand_ins = {key: StandIn(describe(own)) for key, own in finder.found.items()}
    return deepcopy(foreign, stand_ins) if stand_ins else foreign


def swap_in(foreign: Any, restore: Callable[[str, dict[str, Any]], Any]) -> Any:
    """A copy in which each stand-in is `restore(its class's name, its attributes)`."""
    memo: dict[Any, Any] = {_RESTORE: restore}
    return deepcopy(foreign, memo)


class _OwnObjectFinder(pickle.Pickler):
    """Walks an object as pickle does. What it writes is thrown away."""

    def __init__(self) -> None:
        super().__init__(BytesIO(), protocol=5, buffer_callback=lambda _: None)
        self.found: dict[int, Any] = {}

    def persistent_id(self, value: Any) -> int | None:
        if is_savable(type(value)):
            self.found[id(value)] = value
        elif not (isinstance(value, type) or isroutine(value)):
            return None
        return id(value)
