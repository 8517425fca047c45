"""The pool that "auto" stands for."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from pyeoc._checks import draw_numpy_generator
from pyeoc._context import FitContext
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Seed
from pyeoc.ensemble.families import FAMILIES, Task, families_for
from pyeoc.pools.tabular.base import FoldPool, TablePool
from pyeoc.pools.tabular.scheduling import fit_in_parallel
from pyeoc.pools.tabular.table import TrainingTable
from pyeoc.preprocessing import ColumnEncoder

# About what one core trains the first few families on, at their usual settings.
_CELLS_PER_SECOND = 60_000


class FamilyPool(TablePool):
    """Every family that suits the table, behind one encoder, as far as the time allows.

    Attributes
    ----------
    parts_ : the fitted pools, whose members are this pool's, in order.
    member_families_ : each member's family.
    family_seconds_ : the time that each family's jobs took together.
    notes_ : sentences on the columns, and on families for which there was no time.
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "parts_", "member_families_", "family_seconds_", "unfinished_"
    )

    def __init__(
        self,
        effort: str = "default",
        *,
        compact: bool = False,
        encoder: ColumnEncoder | None = None,
        deadline: float = np.inf,
        progress: Any = False,
        random_state: Seed = None,
    ) -> None:
        self.effort = effort
        self.compact = compact
        self.encoder = encoder
        self.deadline = deadline
        self.progress = progress
        self.random_state = random_state

    def fit_table(self, table: TrainingTable) -> NDArray[Any]:
        n_categories = int(np.count_nonzero(table.n_levels))
        # A deadline serves one fit, and must not cut short a clone that is fitted later.
        context, self.deadline = FitContext(self.deadline, self.progress), np.inf
        work = table.X.size * max(1, table.n_classes // 2)
        hurried = work > _CELLS_PER_SECOND * context.seconds_left
        task = Task(
            table.n_rows, table.X.shape[1], n_categories, table.n_classes, self.effort, hurried
        )
        families = families_for(task, self.compact)
        # A family's seed must not depend on which others are in the pool.
        draws = draw_numpy_generator(self.random_state).randint(2**31 - 1, size=len(FAMILIES))
        seeds = dict(zip(FAMILIES, draws.tolist(), strict=True))
        pools = [family.make(task).set_params(random_state=seeds[family]) for family in families]
        trained = fit_in_parallel(pools, replace(table, context=context), None)

        self.parts_: list[FoldPool] = [pools[i] for i in trained]
        self.member_families_, self.member_names_ = [], []
        for i in trained:
            own = pools[i].member_names_
            self.member_families_ += [families[i].name] * len(own)
            self.member_names_ += own if len(own) > 1 else [families[i].name]
        self.family_seconds_ = {families[i].name: trained[i].seconds for i in trained}
        self.unfinished_ = [f.name for f in families if f.name not in self.family_seconds_]
        return np.concatenate([result.probabilities for result in trained.values()], axis=1)

    def table_probabilities(self, X: Floats) -> Floats:
        return np.concatenate([part.table_probabilities(X) for part in self.parts_], axis=1)

    @property
    def notes_(self) -> list[str]:
        late = f"The time limit left out: {', '.join(self.unfinished_)}."
        return [*self.encoder_.notes_, *([late] if self.unfinished_ else [])]

    def _new_encoder(self) -> ColumnEncoder:
        return super()._new_encoder() if self.encoder is None else clone(self.encoder)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._copy_of_members(indices, ["member_names_", "member_families_"])
        sizes = [len(part.member_names_) for part in self.parts_]
        owners, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum([0, *sizes])
        runs = np.split(indices, np.flatnonzero(np.diff(owners[indices])) + 1)
        kept.parts_ = [self.parts_[owners[r[0]]].subset(r - starts[owners[r[0]]]) for r in runs]
        return kept

    def _check_state(self) -> None:
        n_members = sum(len(part.member_names_) for part in self.parts_)
        require(n_members == len(self.member_names_), "its parts do not hold its members")
