"""The exhaustive search."""

from typing import Any

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc.selection.base import Problem, Selector
from pyeoc.selection.objectives import Objective


class ExhaustiveSelector(Selector):
    """Scores every subset within the budget, of which there may be up to 2**30.

    Validation rows choose among the best subsets of each size and cost. Ties go to the cheaper
    ensemble, then the smaller, then the one with the lowest indices. Kept members weigh the same.

    Parameters
    ----------
    objective, max_members, costs, max_cost, classes : see `Selector`.
    min_members : int
        At least 2 are kept under a diversity objective.

    Attributes
    ----------
    support_, weights_, objective_value_, member_names_, classes_ : see `Selector`.
    history_ : for each size "n_members", its best "objective" and that ensemble's "validation".
    front_ : as in `GeneticSelector`.
    """

    def __init__(
        self,
        objective: Objective = "vote_error",
        *,
        min_members: int = 1,
        max_members: int | None = None,
        costs: Any = None,
        max_cost: float | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        self.objective = objective
        self.min_members = min_members
        self.max_members = max_members
        self.costs = costs
        self.max_cost = max_cost
        self.classes = classes

    def _search(self, problem: Problem) -> dict[str, Any]:
        return _core.exhaustive_search(problem)
