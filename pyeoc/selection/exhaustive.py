"""The exhaustive search."""

from __future__ import annotations

from typing import ClassVar

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._saved import saved_as
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.base import BaseSelector
from pyeoc.selection.objectives import ObjectiveLike
from pyeoc.selection.problem import Costs, SearchResult
from pyeoc.selection.progress import Progress


class ExhaustiveSelector(BaseSelector):
    """Scores every subset within the budget, of which there may be up to 2**30.

    Validation rows choose among the best subsets of each size and cost. Ties go to the cheaper
    ensemble, then the smaller, then the one with the lowest indices. Kept members weigh the same.

    Parameters
    ----------
    objective : str, callable, Metric, Measure or Objective, default="vote_error"
        What the search optimises: a name in `OBJECTIVES`, a metric function such as
        `sklearn.metrics.f1_score`, a diversity measure of your own, or any `Objective`.
    min_members : int, default=1
        The smallest number of members to keep. A diversity objective keeps at least 2.
    max_members : int, default=None
        The largest number of members to keep.
    costs : array-like, dict or Series, default=None
        What each member costs to keep, such as its prediction time: in the members' order, or by
        their names. None means 1 each.
    max_cost : float, default=None
        The highest total cost of the kept members.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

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
        For each size "n_members", the best "objective" and, with validation rows, that ensemble's
        "validation" value.
    front_ : dict of ndarray
        The ensembles that no other beats on both value and cost, cheapest first.
        The keys are "objective", "cost", "n_members" and "support" (ensembles x members). The last
        ensemble is the selected one.
    member_names_ : ndarray of str of shape (members,)
        The names of all the members.
    classes_ : ndarray of shape (classes,)
        The labels.
    n_features_in_ : int
        The number of members.
    feature_names_in_ : ndarray of str of shape (members,)
        The members' names, if `X` gave any.

    Examples
    --------
    >>> from pyeoc.selection import ExhaustiveSelector
    >>> votes, y = [[0, 0, 1, 1], [1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 1]], [0, 1, 1, 1]
    >>> selector = ExhaustiveSelector().fit(votes, y)
    >>> selector.front_["n_members"].tolist(), selector.front_["objective"].tolist()
    ([1, 3], [0.25, 0.0])
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        objective: ObjectiveLike = "vote_error",
        *,
        min_members: int = 1,
        max_members: int | None = None,
        costs: Costs = None,
        max_cost: float | None = None,
        classes: ArrayLike | None = None,
    ) -> None:
        self.objective = objective
        self.min_members = min_members
        self.max_members = max_members
        self.costs = costs
        self.max_cost = max_cost
        self.classes = classes

    def search(
        self, rows: LabelledOutputs, validation: LabelledOutputs | None, progress: Progress
    ) -> SearchResult:
        problem = self._problem(rows, validation, progress, self.min_members)
        return SearchResult(*_core.exhaustive_search(problem))
