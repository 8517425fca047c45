"""What a search of the core takes and gives."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core

Costs = ArrayLike | Mapping[str, float] | None


class Budget(NamedTuple):
    min_members: int
    max_members: int
    costs: NDArray[np.float64] | None
    max_cost: float


class Problem(NamedTuple):
    objective: _core.Objective
    validation: _core.Objective | None
    budget: Budget
    progress: Callable[[int, int], None] | None


class SearchResult(NamedTuple):
    """The fields are those of a fitted selector."""

    weights: NDArray[np.float64]
    objective_value: float = np.nan
    history: dict[str, NDArray[Any]] | None = None
    front: dict[str, NDArray[Any]] | None = None
