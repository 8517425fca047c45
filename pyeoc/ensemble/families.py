"""The table of member families that "auto" draws from. A new family is one more row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyeoc.pools.tabular.base import FoldPool
from pyeoc.pools.tabular.boosting import BoostingPool
from pyeoc.pools.tabular.gaussians import GaussianPool
from pyeoc.pools.tabular.kernel import KernelPool
from pyeoc.pools.tabular.logistic import LogisticPool
from pyeoc.pools.tabular.neighbors import NeighborsPool
from pyeoc.pools.tabular.network import NetworkPool

EFFORTS = ("fast", "default", "best")


@dataclass(frozen=True)
class Task:
    """All that the table may look at: counts, the effort that was asked for, and the time."""

    n_rows: int
    n_columns: int
    n_categories: int
    n_classes: int
    effort: str
    short_of_time: bool = False

    def by_effort(self, fast: Any, default: Any, best: Any) -> Any:
        return {"fast": fast, "default": default, "best": best}[self.effort]

    @property
    def n_folds(self) -> int:
        if self.short_of_time:
            return 2
        if self.n_rows > 50_000:
            return self.by_effort(2, 3, 5)
        return self.by_effort(3, 5 if self.n_rows > 8000 else 4, 8)

    @property
    def max_columns(self) -> int:
        """Few rows cannot support very many columns, and training time grows with them."""
        return 300 if self.n_columns <= 300 else min(max(self.n_rows // 4, 48), 1000)

    @property
    def boosting_is_slow(self) -> bool:
        """A booster grows a tree for each class in each round.

        With many classes it then takes most of the time, and on measurements it adds little to the
        kernels and neighbours.
        """
        is_large = self.n_classes * self.n_rows * self.n_columns > 1_000_000
        return self.n_classes > 5 and (is_large or self.mostly_numbers)

    @property
    def mostly_numbers(self) -> bool:
        return 2 * self.n_categories <= self.n_columns


@dataclass(frozen=True)
class Family:
    """`effort` is the least at which the family is trained, if it `suits` the task."""

    name: str
    effort: str
    make: Callable[[Task], FoldPool]
    suits: Callable[[Task], bool]
    holds_rows: bool = False


def _boosting(style: str, task: Task) -> FoldPool:
    if task.short_of_time or (task.boosting_is_slow and task.effort != "best"):
        columns = min(task.max_columns, max(100, task.n_rows // 20))
        return BoostingPool(
            style, pace=2.0, max_rounds=150, cv=min(task.n_folds, 3), max_columns=columns
        )
    # Small tables gain little from slow learning, and the largest cannot afford it.
    pace = task.by_effort(1.3, 0.7 if 8000 < task.n_rows <= 50_000 else 1.2, 0.4)
    rounds = task.by_effort(400, 500, 2000)
    return BoostingPool(
        style, pace=pace, max_rounds=rounds, cv=task.n_folds, max_columns=task.max_columns
    )


def _logistic(task: Task) -> FoldPool:
    return LogisticPool(cv=task.n_folds, max_columns=max(task.max_columns, 1000))


def _network(task: Task) -> FoldPool:
    sizes, epochs = task.by_effort(None, ((64, 64), 12), ((128, 128), 30))
    return NetworkPool(sizes, n_epochs=epochs, cv=task.n_folds, max_columns=task.max_columns)


def _kernel(distance: str, task: Task) -> FoldPool:
    # One factor serves all the classes, so many classes are worth larger parts.
    part_rows = task.by_effort(2048, 4096 if task.n_classes > 5 else 2048, 4096)
    return KernelPool(
        distance,
        n_steps=task.by_effort(10, 14 if task.n_rows <= 8000 else 32, 32),
        part_rows=part_rows,
        cv=task.by_effort(2, 2, 4),
        max_columns=task.max_columns,
    )


def _neighbors(view: str, task: Task) -> FoldPool:
    return NeighborsPool(view, cv=task.by_effort(2, 2, 4), max_columns=task.max_columns)


def _gaussians(task: Task) -> FoldPool:
    return GaussianPool(max_columns=1000)


def _plain_kernel(task: Task) -> FoldPool:
    return KernelPool(n_steps=0)


def _up_to(max_rows: float, max_classes: float = float("inf")) -> Callable[[Task], bool]:
    return lambda task: task.n_rows <= max_rows and 2 <= task.n_classes <= max_classes


def _suits_boosting(task: Task) -> bool:
    return 2 <= task.n_classes <= 30


def _suits_more_boosting(task: Task) -> bool:
    """On a table of far more columns than rows, a second booster sees nothing new."""
    worthwhile = not task.boosting_is_slow and task.n_columns <= max(300, 10 * task.n_rows)
    return _suits_boosting(task) and (task.effort == "best" or worthwhile)


def _suits_random_cuts(task: Task) -> bool:
    small = task.n_classes <= 5 and task.n_rows * task.n_classes <= 30_000
    return _suits_more_boosting(task) and (task.effort == "best" or small)


def _suits_levels(task: Task) -> bool:
    return _suits_boosting(task) and task.n_categories > 0


def _suits_neighbors(task: Task) -> bool:
    return _up_to(50_000)(task) and task.mostly_numbers


def _suits_patterns(task: Task) -> bool:
    """Several classes of measurements, as in images and sounds, where boosters lose."""
    return _suits_neighbors(task) and (task.n_classes > 2 or task.effort == "best")


def _suits_plain_kernel(task: Task) -> bool:
    """It sees the columns that the others screen out."""
    return _up_to(4096)(task) and (task.n_columns > task.max_columns or task.effort == "best")


# In the order of gain for the time spent, which is the order of training under a time limit.
# The first two can stop at any moment with a usable member, and the second suits every table.
FAMILIES = (
    Family("boosting_shallow", "fast", partial(_boosting, "shallow"), _suits_boosting),
    Family("logistic", "fast", _logistic, lambda task: True),
    Family("kernel_manhattan", "fast", partial(_kernel, "manhattan"), _up_to(100_000), True),
    Family("kernel_plain", "default", _plain_kernel, _suits_plain_kernel, True),
    Family("network", "default", _network, lambda task: task.n_classes > 1),
    Family("boosting_leafy", "default", partial(_boosting, "leafy"), _suits_more_boosting),
    Family("neighbors", "default", partial(_neighbors, "subspaces"), _suits_neighbors, True),
    Family("gaussians", "default", _gaussians, _suits_patterns, True),
    Family("learnt_neighbors", "default", partial(_neighbors, "learnt"), _suits_patterns, True),
    Family("kernel_euclidean", "default", partial(_kernel, "euclidean"), _up_to(20_000), True),
    Family("boosting_random", "default", partial(_boosting, "random"), _suits_random_cuts),
    Family("boosting_categorical", "best", partial(_boosting, "categorical"), _suits_levels),
)


def families_for(task: Task, compact: bool) -> list[Family]:
    efforts = EFFORTS[: EFFORTS.index(task.effort) + 1]
    return [
        family
        for family in FAMILIES
        if family.effort in efforts and family.suits(task) and not (compact and family.holds_rows)
    ]
