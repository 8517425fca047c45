"""The genetic search."""

from typing import Any

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_count, check_flag, check_number, draw_seed
from pyeoc.selection.base import Problem, Selector
from pyeoc.selection.objectives import Objective


class GeneticSelector(Selector):
    """Evolves a subset of the members, as Ko, Sabourin and Britto (2006) do, with their defaults.

    With validation rows, each generation's best on them competes for an archive, whose best is the
    result. Ties go to the smaller ensemble. The kept members weigh the same.

    Parameters
    ----------
    objective, max_members, costs, max_cost, classes : see `Selector`.
    population_size, n_generations : int
    crossover_probability : float
    mutation_probability : float or None
        For each member of each child. None is 1 / pool size.
    min_members : int
        A pool no larger than this is kept whole.
    pareto : bool
        Seek the best ensemble at every cost (size, without `costs`), by NSGA-II.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    support_, weights_, objective_value_, member_names_, classes_ : see `Selector`.
    history_ : for each generation, its best "objective" and that ensemble's "n_members", and its
        best on the "validation" rows.
    front_ : with `pareto`, the ensembles that no other beat on both counts, cheapest first: a dict
        of the arrays "objective", "cost", "n_members" and "support". The last one is selected.
    """

    def __init__(
        self,
        objective: Objective = "vote_error",
        *,
        population_size: int = 128,
        n_generations: int = 500,
        crossover_probability: float = 0.5,
        mutation_probability: float | None = None,
        min_members: int = 3,
        max_members: int | None = None,
        costs: Any = None,
        max_cost: float | None = None,
        pareto: bool = False,
        classes: ArrayLike | None = None,
        random_state: Any = None,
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

    def _search(self, problem: Problem) -> dict[str, Any]:
        mutation = self.mutation_probability
        return _core.genetic_search(
            problem,
            check_flag("pareto", self.pareto),
            check_count("population_size", self.population_size, 2),
            check_count("n_generations", self.n_generations),
            check_number("crossover_probability", self.crossover_probability, 0, 1),
            None if mutation is None else check_number("mutation_probability", mutation, 0, 1),
            draw_seed(self.random_state),
        )
