"""The greedy search."""

from typing import Any

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_flag, check_number, draw_seed
from pyeoc.selection.base import Problem, Selector
from pyeoc.selection.objectives import Objective


class GreedySelector(Selector):
    """Adds the member that helps most, round after round (Caruana et al., 2004).

    The best round is kept: the best on the validation rows, if there are any. A member's weight is
    its share of the additions. Ties go to the lowest index and the earliest round.

    Parameters
    ----------
    objective, max_members, costs, max_cost, classes : see `Selector`.
    n_rounds : int
    strategy : "forward" or "ranking"
        "ranking" adds each member once, in order of its own score: the best k, up to `n_rounds`.
    replace : bool
        Whether a member can be added again. It never is under the diversity objectives and
        "pcm_error", which know no weights.
    n_bags : int
        With more than one, each bag selects from a random `bag_fraction` of the members and the
        weights are averaged. If that breaks the budget, the heaviest members that fit are kept.
    bag_fraction : float
    random_state : int, RandomState, Generator or None
        Draws the bags.

    Attributes
    ----------
    support_, weights_, objective_value_, member_names_, classes_ : see `Selector`.
    history_ : for each round of each bag, the "objective", "validation" and "n_members", the
        "member" that was added and the "bag".
    """

    def __init__(
        self,
        objective: Objective = "log_loss",
        *,
        n_rounds: int = 50,
        strategy: str = "forward",
        replace: bool = True,
        n_bags: int = 1,
        bag_fraction: float = 0.5,
        max_members: int | None = None,
        costs: Any = None,
        max_cost: float | None = None,
        classes: ArrayLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.objective = objective
        self.n_rounds = n_rounds
        self.strategy = strategy
        self.replace = replace
        self.n_bags = n_bags
        self.bag_fraction = bag_fraction
        self.max_members = max_members
        self.costs = costs
        self.max_cost = max_cost
        self.classes = classes
        self.random_state = random_state

    def _search(self, problem: Problem) -> dict[str, Any]:
        n_bags = check_count("n_bags", self.n_bags)
        return _core.greedy_search(
            problem,
            check_count("n_rounds", self.n_rounds),
            check_flag("replace", self.replace),
            check_choice("strategy", self.strategy, ("forward", "ranking")) == "ranking",
            n_bags,
            check_number("bag_fraction", self.bag_fraction, 0, 1),
            draw_seed(self.random_state) if n_bags > 1 else 0,
        )
