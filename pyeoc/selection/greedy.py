"""The greedy search."""

from __future__ import annotations

from typing import ClassVar

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_flag, check_number, draw_seed
from pyeoc._saved import saved_as
from pyeoc._types import Seed
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.base import BaseSelector
from pyeoc.selection.objectives import ObjectiveLike
from pyeoc.selection.problem import Costs, SearchResult
from pyeoc.selection.progress import Progress


class GreedySelector(BaseSelector):
    """Adds the member that helps most, round after round.

    The best round is kept: the best on the validation rows, if there are any. A member's weight is
    its fraction of the additions. Ties go to the lowest index and the earliest round.

    Parameters
    ----------
    objective : str, callable, Metric, Measure or Objective, default="log_loss"
        What the search optimises: a name in `OBJECTIVES`, a metric function such as
        `sklearn.metrics.f1_score`, a diversity measure of your own, or any `Objective`.
    n_rounds : int, default=50
        The number of additions, and so the largest number of members that one bag keeps.
    strategy : {"forward", "ranking"}, default="forward"
        "ranking" adds each member once, in the order of their own values, which keeps the best k.
    replace : bool, default=True
        Whether a member can be added again. It never is under an objective without member weights,
        such as a diversity measure or "pcm_error".
    n_bags : int, default=1
        With several bags, each selects from a random part of the members, and their weights are
        averaged. If that breaks the budget, the heaviest members that fit are kept.
    bag_fraction : float, default=0.5
        The fraction of the members in each bag.
    max_members : int, default=None
        The largest number of members to keep.
    costs : array-like, dict or Series, default=None
        What each member costs to keep, such as its prediction time: in the members' order, or by
        their names. None means 1 each.
    max_cost : float, default=None
        The highest total cost of the kept members.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.
    random_state : int, RandomState or Generator, default=None
        Draws the bags.

    Attributes
    ----------
    support_ : ndarray of bool of shape (members,)
        True for the kept members.
    weights_ : ndarray of shape (members,)
        The members' weights, which sum to 1.
    objective_value_ : float
        The result's value on the rows that chose it, which are the validation rows if there were
        any. It is optimistic; `verdict` gives a fair estimate.
    history_ : dict of ndarray
        For each round of each bag, the "objective", "n_members", the "member" that was added, the
        "bag" and, with validation rows, the "validation" value.
    member_names_ : ndarray of str of shape (members,)
        The names of all the members.
    classes_ : ndarray of shape (classes,)
        The labels.
    n_features_in_ : int
        The number of members.
    feature_names_in_ : ndarray of str of shape (members,)
        The members' names, if `X` gave any.

    References
    ----------
    R. Caruana, A. Niculescu-Mizil, G. Crew and A. Ksikes (2004). Ensemble selection from libraries
    of models. ICML.

    Examples
    --------
    >>> from pyeoc.selection import GreedySelector
    >>> positive = {"a": [0.1, 0.9, 0.4], "b": [0.2, 0.4, 0.9], "c": [0.6, 0.5, 0.5]}
    >>> selector = GreedySelector("brier", n_rounds=4).fit(positive, [0, 1, 1])
    >>> selector.get_feature_names_out().tolist(), selector.weights_.tolist()
    (['a', 'b'], [0.5, 0.5, 0.0])
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        objective: ObjectiveLike = "log_loss",
        *,
        n_rounds: int = 50,
        strategy: str = "forward",
        replace: bool = True,
        n_bags: int = 1,
        bag_fraction: float = 0.5,
        max_members: int | None = None,
        costs: Costs = None,
        max_cost: float | None = None,
        classes: ArrayLike | None = None,
        random_state: Seed = None,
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

    def search(
        self, rows: LabelledOutputs, validation: LabelledOutputs | None, progress: Progress
    ) -> SearchResult:
        found = _core.greedy_search(
            self._problem(rows, validation, progress),
            check_count("n_rounds", self.n_rounds),
            check_flag("replace", self.replace),
            check_choice("strategy", self.strategy, ("forward", "ranking")) == "ranking",
            check_count("n_bags", self.n_bags),
            check_number("bag_fraction", self.bag_fraction, 0, 1),
            draw_seed(self.random_state) if self.n_bags > 1 else 0,
        )
        return SearchResult(*found)
