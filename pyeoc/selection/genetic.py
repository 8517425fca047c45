"""The genetic search."""

from __future__ import annotations

from typing import ClassVar

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_count, check_flag, check_number, draw_seed
from pyeoc._saved import saved_as
from pyeoc._types import Seed
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.base import BaseSelector
from pyeoc.selection.objectives import ObjectiveLike
from pyeoc.selection.problem import Costs, SearchResult
from pyeoc.selection.progress import Progress


class GeneticSelector(BaseSelector):
    """Evolves a subset of the members, with the defaults of Ko, Sabourin and Britto.

    With validation rows, each generation's best ensemble on those rows competes for an archive, and
    the archive's best is the result. Ties go to the smaller ensemble. Kept members weigh the same.

    Parameters
    ----------
    objective : str, callable, Metric, Measure or Objective, default="vote_error"
        What the search optimises: a name in `OBJECTIVES`, a metric function such as
        `sklearn.metrics.f1_score`, a diversity measure of your own, or any `Objective`.
    population_size : int, default=128
        The number of ensembles in a generation.
    n_generations : int, default=500
        The random first population counts as one.
    crossover_probability : float, default=0.5
        The chance that two parents exchange members, and are not just copied.
    mutation_probability : float, default=None
        The chance that a child gains or loses each member. None is 1 / pool size.
    min_members : int, default=3
        The smallest number of members to keep. A pool no larger than this is kept whole.
    max_members : int, default=None
        The largest number of members to keep.
    costs : array-like, dict or Series, default=None
        What each member costs to keep, such as its prediction time: in the members' order, or by
        their names. None means 1 each.
    max_cost : float, default=None
        The highest total cost of the kept members.
    pareto : bool, default=False
        Whether to seek the best ensemble at every cost, by NSGA-II, and set `front_`.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.
    random_state : int, RandomState or Generator, default=None
        Fixes the result, on any number of threads.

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
        For each generation, its best "objective", that ensemble's "n_members" and, with validation
        rows, the best "validation" value.
    front_ : dict of ndarray
        With `pareto`, the ensembles that no other beats on both value and cost, cheapest first.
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

    References
    ----------
    A. H. R. Ko, R. Sabourin and A. de Souza Britto Jr. (2006). Combining diversity and
    classification accuracy for ensemble selection in random subspaces. IJCNN.

    Examples
    --------
    >>> from pyeoc.selection import GeneticSelector
    >>> votes, y = [[0, 0, 1, 1], [1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 1]], [0, 1, 1, 1]
    >>> selector = GeneticSelector(random_state=0).fit(votes, y)
    >>> selector.get_support(indices=True).tolist(), selector.objective_value_
    ([0, 1, 2], 0.0)
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        objective: ObjectiveLike = "vote_error",
        *,
        population_size: int = 128,
        n_generations: int = 500,
        crossover_probability: float = 0.5,
        mutation_probability: float | None = None,
        min_members: int = 3,
        max_members: int | None = None,
        costs: Costs = None,
        max_cost: float | None = None,
        pareto: bool = False,
        classes: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> None:
        self.objective = objective
        self.population_size = population_size
        self.n_generations = n_generations
        self.crossover_probability = crossover_probability
        self.mutation_probability = mutation_probability
        self.min_members = min_members
        self.max_members = max_members
        self.costs = costs
        self.max_cost = max_cost
        self.pareto = pareto
        self.classes = classes
        self.random_state = random_state

    def search(
        self, rows: LabelledOutputs, validation: LabelledOutputs | None, progress: Progress
    ) -> SearchResult:
        mutation = self.mutation_probability
        found = _core.genetic_search(
            self._problem(rows, validation, progress, self.min_members),
            check_flag("pareto", self.pareto),
            check_count("population_size", self.population_size, 2),
            check_count("n_generations", self.n_generations),
            check_number("crossover_probability", self.crossover_probability, 0, 1),
            None if mutation is None else check_number("mutation_probability", mutation, 0, 1),
            draw_seed(self.random_state),
        )
        return SearchResult(*found)
