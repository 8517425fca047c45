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
        cls, outputs: Outputs, max_members: int | None, costs: Costs, max_cost: float | None
    ) -> "Budget":
        return cls(
            1,
            outputs.n_members if max_members is None else check_count("max_members", max_members),
            check_weights("costs", outputs.in_member_order("costs", costs), outputs.n_members),
            np.inf if max_cost in (None, np.inf) else check_number("max_cost", max_cost),
        )


class Problem(NamedTuple):
    objective: _core.Objective
    validation: _core.Objective | None
    budget: Budget
    progress: Callable[[int, int], None] | None

    def with_min_members(self, min_members: int) -> "Problem":
        budget = self.budget._replace(min_members=check_count("min_members", min_members))
        if budget.max_members < min(min_members, self.objective.n_members):
            raise ParameterError(
                f"max_members is {budget.max_members}, but min_members is {min_members}.",
                parameter="max_members",
            )
        return self._replace(budget=budget)


class SearchResult(NamedTuple):
    weights: NDArray[np.float64]
    value: float
    history: dict[str, NDArray[Any]]
    # The front's subsets as bit masks, with their values and costs.
    front: tuple[NDArray[np.uint64], NDArray[np.float64], NDArray[np.float64]] | None = None

    def front_table(self) -> dict[str, NDArray[Any]]:
        assert self.front is not None
        subsets, values, costs = self.front
        masks = subsets.astype("<u8").view(np.uint8).reshape(len(values), -1)
        support = np.unpackbits(masks, axis=1, count=len(self.weights), bitorder="little")
        return {
            "objective": values,
            "cost": costs,
            "n_members": support.sum(axis=1, dtype=np.int64),
            "support": support.astype(bool),
        }
