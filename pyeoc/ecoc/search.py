"""Codes found by search in the core: the designed code, and Kuncheva's evolved one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_number, draw_seed
from pyeoc._types import Seed
from pyeoc.ecoc.checks import Code, check_length, check_n_classes, find_flaw, n_dichotomies
from pyeoc.ecoc.standard import exhaustive_code

_CRITERIA = _core.CodeCriterion.__members__


def design_code(n_classes: int, n_columns: int, random_state: Seed = None) -> Code:
    """Make a code whose rows, and then whose columns, are as far apart as can be found.

    No column is constant, or equal or complementary to another.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 2.
    n_columns : int
        The length, at least ⌈log2 n_classes⌉. It is capped at the number of distinct columns.
    random_state : int, RandomState or Generator, default=None
        Chooses among codes of the same minimum row distance, which depends on the size alone.

    Returns
    -------
    ndarray of shape (n_classes, columns)
        The code, of +1 and -1 as int8.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.measure_code(ecoc.design_code(26, 15, random_state=0)).min_row_distance
    7
    """
    n_classes = check_n_classes(n_classes)
    if check_length(n_classes, n_columns) >= n_dichotomies(n_classes):
        return exhaustive_code(n_classes)
    return _core.design_code(n_classes, int(n_columns), draw_seed(random_state))


@dataclass(frozen=True, eq=False)
class EvolvedCode:
    """What `evolve_code` found.

    Attributes
    ----------
    code : ndarray of shape (classes, columns)
        The best code.
    history : ndarray of shape (n_generations + 1,)
        The best score at the start and after each generation.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> len(ecoc.evolve_code(8, 12, n_generations=20, random_state=0).history)
    21
    """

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
    random_state: Seed = None,
) -> EvolvedCode:
    """Search for a code by Kuncheva's evolutionary algorithm, with her settings as the defaults.

    Each generation copies every code and flips some entries of the copy. The best of parents and
    copies survive.

    Parameters
    ----------
    n_classes : int
        The number of rows, at least 3.
    n_columns : int
        The length, at least ⌈log2 n_classes⌉. It is capped at the number of distinct columns.
    criterion : {"hamming", "diversity"}, default="hamming"
        The score to raise: H or D of `CodeMeasures`.
    population_size : int, default=10
        The number of codes that survive each generation.
    n_generations : int, default=100
        The number of generations.
    mutation_probability : float, default=0.15
        The probability that an entry of a copy flips.
    random_state : int, RandomState or Generator, default=None
        Draws the first codes and the flips.

    Returns
    -------
    EvolvedCode
        The best code and the history of its score.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> found = ecoc.evolve_code(8, 12, random_state=0)
    >>> bool(found.history[-1] == ecoc.measure_code(found.code).hamming)
    True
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
