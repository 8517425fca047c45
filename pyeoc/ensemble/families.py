"""The table of member families that "auto" draws from. A new family is one more row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyeoc.pools.tabular.base import FoldPool
from pyeoc.pools.tabular.boosting import BoostingPool
from pyeoc.pools.tabular.kernel import KernelPool
from pyeoc.pools.tabular.logistic import LogisticPool
from pyeoc.pools.tabular.neighbors import NeighborsPool
from pyeoc.pools.tabular.network import NetworkPool

EFFORTS = ("fast", "default", "best")


@dataclass(frozen=True)
class Task:
    """All that the table may look at: counts, and the effort that was asked for."""

    n_rows: int
    n_columns: int
    n_categories: int
    n_classes: int
    effort: str

    def by_effort(self, fast: Any, default: Any, best: Any) -> Any:
        return {"fast": fast, "default": default, "best": best}[self.effort]

    @property
    def n_folds(self) -> int:
        if self.n_rows > 12_000:
            return self.by_effort(2, 3, 5)
        return self.by_effort(3, 5, 8)

    @property
    def max_columns(self) -> int:
        """Few rows cannot support many columns, and training time grows with them."""
        return min(max(self.n_rows // 4, 300 if self.n_columns <= 300 else 48), 1000)


@dataclass(frozen=True)
class Family:
    name: str
    effort: str
    make: Callable[[Task], FoldPool]
    suits: Callable[[Task], bool]
    holds_rows: bool = False


def _boosting(style: str, task: Task) -> FoldPool:
    pace = task.by_effort(1.3, 1.0, 0.4)
    rounds = task.by_effort(400, 1000, 2500)
    return BoostingPool(
        style, pace=pace, max_rounds=rounds, cv=task.n_folds, max_columns=task.max_columns
    )


def _logistic(task: Task) -> FoldPool:
    return LogisticPool(cv=task.n_folds, max_columns=max(task.max_columns, 1000))


def _network(task: Task) -> FoldPool:
    sizes, epochs = task.by_effort(((64,), 8), ((64, 64), 14), ((128, 128), 30))
    return NetworkPool(sizes, n_epochs=epochs, cv=task.n_folds, max_columns=task.max_columns)


def _kernel(distance: str, task: Task) -> FoldPool:
    whole = task.n_rows <= task.by_effort(2048, 4096, 8192)
    return KernelPool(
        distance,
        n_steps=task.by_effort(10, 16, 32),
        part_rows=8192 if whole else task.by_effort(1024, 2048, 4096),
        cv=task.by_effort(2, 2, 4),
        max_columns=task.max_columns,
    )


def _plain_kernel(task: Task) -> FoldPool:
    return KernelPool(n_steps=0)


def _neighbors(view: str, task: Task) -> FoldPool:
    return NeighborsPool(view, cv=task.by_effort(2, 2, 4), max_columns=task.max_columns)


def _classes_up_to(most: int, most_trees: float = float("inf")) -> Callable[[Task], bool]:
    """A booster grows a tree for each class in each round."""
    return lambda task: 2 <= task.n_classes <= most and task.n_rows * task.n_classes <= most_trees


def _rows_up_to(most: int) -> Callable[[Task], bool]:
    return lambda task: task.n_classes > 1 and task.n_rows <= most


def _suits_neighbors(task: Task) -> bool:
    return _rows_up_to(50_000)(task) and 2 * task.n_categories <= task.n_columns


def _suits_plain_kernel(task: Task) -> bool:
    """It sees the columns that the others screen out, or adds variety."""
    return _rows_up_to(4096)(task) and (task.n_columns > task.max_columns or task.effort == "best")


def _suits_levels(task: Task) -> bool:
    return task.n_categories > 0 and _classes_up_to(30)(task)


# In the order of gain for the time spent, which is the order of training under a time limit.
# The first two can stop at any moment with a usable member, and the second suits every table.
FAMILIES = (
    Family("boosting_shallow", "fast", partial(_boosting, "shallow"), _classes_up_to(30)),
    Family("logistic", "fast", _logistic, lambda task: True),
    Family("kernel_manhattan", "fast", partial(_kernel, "manhattan"), _rows_up_to(100_000), True),
    Family("kernel_plain", "default", _plain_kernel, _suits_plain_kernel, True),
    Family("network", "default", _network, lambda task: task.n_classes > 1),
    Family("boosting_leafy", "default", partial(_boosting, "leafy"), _classes_up_to(10)),
    Family("kernel_euclidean", "default", partial(_kernel, "euclidean"), _rows_up_to(50_000), True),
    Family("neighbors", "default", partial(_neighbors, "subspaces"), _suits_neighbors, True),
    Family("boosting_random", "default", partial(_boosting, "random"), _classes_up_to(5, 60_000)),
    Family("learnt_neighbors", "best", partial(_neighbors, "learnt"), _suits_neighbors, True),
    Family("boosting_categorical", "best", partial(_boosting, "categorical"), _suits_levels),
)


def families_for(task: Task, compact: bool) -> list[Family]:
    efforts = EFFORTS[: EFFORTS.index(task.effort) + 1]
    return [
        family
        for family in FAMILIES
        if family.effort in efforts and family.suits(task) and not (compact and family.holds_rows)
    ]
