"""What a search of the core takes and gives."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_count, check_number, check_weights
from pyeoc._errors import ParameterError
from pyeoc.outputs import Outputs

Costs = ArrayLike | Mapping[str, float] | None


class Budget(NamedTuple):
    min_members: int
    max_members: int
    costs: NDArray[np.float64] | None
    max_cost: float

    @classmethod
    def checked(
        cls,
        outputs: Outputs,
        max_members: int | None,
        costs: Costs = None,
        max_cost: float | None = None,
        min_members: int = 1,
    ) -> "Budget":
        pool_size, smallest = outputs.n_members, check_count("min_members", min_members)
        largest = pool_size if max_members is None else check_count("max_members", max_members)
        if largest < min(smallest, pool_size):
            raise ParameterError(
                f"max_members is {largest}, but min_members is {smallest}.", parameter="max_members"
            )
        return cls(
            smallest,
            largest,
            check_weights("costs", outputs.in_member_order("costs", costs), pool_size),
            np.inf if max_cost in (None, np.inf) else check_number("max_cost", max_cost),
        )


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
