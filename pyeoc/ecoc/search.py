"""Codes found by search in the core: the designed code, and Kuncheva's evolved one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_number, draw_seed
from pyeoc.ecoc.checks import Code, check_length, check_n_classes, find_flaw, n_dichotomies
from pyeoc.ecoc.standard import exhaustive_code

_CRITERIA = _core.CodeCriterion.__members__


def design_code(n_classes: int, n_columns: int, random_state: Any = None) -> Code:
    """An int8 code of +1 and -1 whose rows, and then columns, are as far apart as can be found.

    No column is constant, or equal or complementary to another, so `n_columns` is capped at the
    2^(n_classes - 1) - 1 dichotomies that exist. The minimum row distance depends on the size
    alone; `random_state` chooses among the codes that have it.
    """
    n_classes = check_n_classes(n_classes)
    if check_length(n_classes, n_columns) >= n_dichotomies(n_classes):
        return exhaustive_code(n_classes)
    return _core.design_code(n_classes, int(n_columns), draw_seed(random_state))


@dataclass(frozen=True, eq=False)
class EvolvedCode:
    """The best `code`, and in `history` the best score at the start and after each generation."""

    code: Code
    history: NDArray[np.float64]

    @property
    def usable(self) -> bool:
        """Whether rows are distinct and no column is constant, which neither criterion ensures."""
        return find_flaw(self.code) is None


def evolve_code(
    n_classes: int,
    n_columns: int,
    criterion: str = "hamming",
    *,
    population_size: int = 10,
    n_generations: int = 100,
    mutation_probability: float = 0.15,
    random_state: Any = None,
) -> EvolvedCode:
    """Kuncheva's (2005) evolutionary algorithm, with her settings as the defaults.

    Each generation copies every code and flips each entry of the copy with
    `mutation_probability`; the best `population_size` of parents and copies survive. `criterion`
    is "hamming" for H or "diversity" for D (see `measure_code`). `n_columns` is capped at the
    number of distinct dichotomies.
    """
    n_classes = check_n_classes(n_classes, 3)
    code, history = _core.evolve_code(
        n_classes,
        min(check_length(n_classes, n_columns), n_dichotomies(n_classes)),
        _CRITERIA[check_choice("criterion", criterion, _CRITERIA)],
        check_count("population_size", population_size),
        check_count("n_generations", n_generations, 0),
        check_number("mutation_probability", mutation_probability, 0, 1),
        draw_seed(random_state),
    )
    return EvolvedCode(code, history)
