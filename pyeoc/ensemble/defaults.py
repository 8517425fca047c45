"""What "auto" means. Every rule here looks only at counts of rows, features and classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.ensemble.choice import Candidate
from pyeoc.fusion import CalibratedAverage, FixedRule, PairwiseConfusion, Stacking
from pyeoc.pools import (
    ForestPool,
    Pool,
    PoolUnion,
    RandomSubspaceKNN,
    RandomSubspaceQDC,
    TransformedPool,
)
from pyeoc.selection import GreedySelector
from pyeoc.views import DiscriminantView, NeighborhoodView, RelevanceView, ScaledView

NEIGHBORS = (1, 3, 5, 9, 17, 33)
_MOST_COMPONENTS = 48
_MOST_GAUSSIAN_FEATURES = 48
_MOST_SPLIT_FEATURES = 48
_TYPICAL_MEMBERS = 300
_MOST_CHOOSING_ROWS = 4000
_MOST_CHOOSING_VALUES = 60_000_000
_MOST_STACKED_FEATURES = 3000
_MOST_PAIRED_MEMBERS = 300


def choosing_rows(n_classes: int, n_members: int = _TYPICAL_MEMBERS) -> int:
    """How many rows' outputs the choice is made on. Their memory is what limits it."""
    affordable = _MOST_CHOOSING_VALUES // (n_members * n_classes)
    return int(np.clip(affordable, 400, _MOST_CHOOSING_ROWS))


def default_pool(n_features: int, classes: NDArray[Any], most_neighbors: int, seed: int) -> Pool:
    """Nearest-neighbour and Gaussian members on six views of the features, and forests."""
    members = _Members(classes, most_neighbors, np.random.RandomState(seed % 2**32))
    n_components = min(n_features, _MOST_COMPONENTS)
    n_discriminants = int(np.clip(len(classes) - 1, 1, n_components))

    def behind(view: Any, name: str, *pools: Pool) -> Pool:
        return TransformedPool(view, PoolUnion(list(pools)), name=name)

    def projected(view: type, name: str, width: int) -> Pool:
        return behind(
            view(width, random_state=seed),
            name,
            members.neighbors(_prefixes(width, (0.5, 1))),
            members.gaussians(_prefixes(width, (0.2, 0.4, 0.7, 1))),
        )

    by_relevance = _prefixes(n_features, (0.03, 0.08, 0.2, 0.5))
    return PoolUnion(
        [
            behind(ScaledView(), "range", *members.in_random_subspaces(n_features)),
            behind(
                ScaledView(rank_share=0.5),
                "rank",
                *members.in_random_subspaces(n_features),
                members.forests(n_features),
                projected(DiscriminantView, "discriminant", n_discriminants),
                projected(NeighborhoodView, "neighborhood", n_components),
                behind(
                    RelevanceView(random_state=seed),
                    "relevance",
                    members.neighbors(by_relevance + members.draw(n_features, 7, 0.4, 0.9)),
                    members.gaussians(by_relevance),
                    projected(NeighborhoodView, "neighborhood", n_components),
                ),
            ),
        ]
    )


def default_candidates(
    own_pool: bool, n_members: int, n_classes: int, seed: int
) -> list[Candidate]:
    """The selectors and rules that "auto" may use. The first stands unless clearly beaten."""
    if not own_pool:
        greedy = GreedySelector(
            "brier", n_rounds=20, n_bags=12, bag_fraction=0.4, random_state=seed
        )
        return [Candidate(greedy, CalibratedAverage())]
    greedy = GreedySelector("brier", n_rounds=30, n_bags=10, bag_fraction=0.6, random_state=seed)
    candidates = [Candidate(None, FixedRule("sum")), Candidate(greedy, FixedRule("sum"))]
    if n_members * n_classes <= _MOST_STACKED_FEATURES:
        candidates.append(Candidate(None, Stacking()))
    if n_members <= _MOST_PAIRED_MEMBERS:
        candidates.append(Candidate(None, PairwiseConfusion("sum")))
    return candidates


def _prefixes(width: int, shares: tuple[float, ...]) -> list[list[int]]:
    return [list(range(n)) for n in sorted({max(1, round(share * width)) for share in shares})]


class _Members:
    def __init__(
        self, classes: NDArray[Any], most_neighbors: int, rng: np.random.RandomState
    ) -> None:
        self.classes, self.rng = classes, rng
        self.n_neighbors = [k for k in NEIGHBORS if k <= most_neighbors] or [1]

    def draw(self, width: int, count: int, least: float, most: float) -> list[list[int]]:
        """All the features, and `count` random subspaces of sizes between these shares."""
        sizes = np.maximum(1, np.rint(np.linspace(least, most, count) * width).astype(int))
        return [sorted(self.rng.permutation(width)[:size].tolist()) for size in [width, *sizes]]

    def in_random_subspaces(self, width: int) -> list[Pool]:
        most = min(0.8, _MOST_GAUSSIAN_FEATURES / width)
        return [
            self.neighbors(self.draw(width, 9, 0.15, 0.8)),
            self.gaussians(self.draw(width, 8, most / 4, most)),
        ]

    def forests(self, width: int) -> Pool:
        tried = np.rint([np.sqrt(width), width / 4, width / 2]).astype(int)
        return ForestPool(
            6,
            tried.clip(1, _MOST_SPLIT_FEATURES).tolist(),
            classes=self.classes,
            random_state=self.rng.randint(2**31 - 1),
        )

    def neighbors(self, subspaces: list[list[int]]) -> Pool:
        return RandomSubspaceKNN(
            n_neighbors=self.n_neighbors,
            weights="distance",
            subspaces=_distinct(subspaces),
            classes=self.classes,
            dtype="float32",
        )

    def gaussians(self, subspaces: list[list[int]]) -> Pool:
        narrow = [features for features in subspaces if len(features) <= _MOST_GAUSSIAN_FEATURES]
        return RandomSubspaceQDC(
            regularization=3.0,
            subspaces=_distinct(narrow or [subspaces[0][:_MOST_GAUSSIAN_FEATURES]]),
            classes=self.classes,
        )


def _distinct(subspaces: list[list[int]]) -> list[list[int]]:
    return [list(features) for features in dict.fromkeys(map(tuple, subspaces))]
