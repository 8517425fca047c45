"""How many trees, and how many bytes of trees, a shrunk model may keep."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pyeoc.trees.additive import PER_SPLIT, AdditiveTrees


@dataclass(frozen=True)
class Budget:
    """`sizes` has each candidate tree's bytes. Either limit may be infinite."""

    sizes: NDArray[np.int64]
    max_trees: float
    max_bytes: float

    @cached_property
    def expected_count(self) -> int:
        """About how many trees will be kept."""
        return max(1, int(min(self.max_trees, len(self.sizes), self.max_bytes / self.sizes.mean())))

    @cached_property
    def costs(self) -> NDArray[np.float64]:
        """Each tree's bytes if the limit on bytes will be reached first, and otherwise 1."""
        bytes_bind = self.expected_count < min(self.max_trees, len(self.sizes))
        return self.sizes.astype(np.float64) if bytes_bind else np.ones(len(self.sizes))

    def allows_after(self, chosen: list[int]) -> NDArray[np.bool_]:
        """Which other trees may join the chosen ones."""
        fits = self.sizes <= self.max_bytes - self.sizes[chosen].sum()
        fits[chosen] = False
        return fits & (len(chosen) < self.max_trees)


def tree_sizes(trees: AdditiveTrees, n_outputs: int) -> NDArray[np.int64]:
    """The bytes of each tree's arrays once its leaves hold `n_outputs` values of float32."""
    per_split = sum(getattr(trees, name)[:1].nbytes for name in PER_SPLIT)
    # Each kept tree also has an int32 in `members_`.
    per_tree = trees.split_counts.itemsize + trees.tree_outputs.itemsize + 4
    n_splits = trees.split_counts.astype(np.int64)
    owners = np.repeat(np.arange(trees.n_trees), n_splits)
    n_levels = np.bincount(owners, trees.level_counts, trees.n_trees).astype(np.int64)
    leaves = 4 * n_outputs * (n_splits + 1)
    return per_tree + per_split * n_splits + trees.levels.itemsize * n_levels + leaves
