"""The searches in NumPy, and AutoGluon's greedy selection. Each returns the lowest loss."""

from typing import Any

import numpy as np

from bench.peers import objectives
from bench.peers.objectives import Array, Losses

POPULATION = 128
BAG_FRACTION = 0.4


def _breed(population: Array, standings: Array, rng: np.random.Generator) -> Array:
    n_members = population.shape[1]
    a, b = rng.integers(POPULATION, size=(2, POPULATION))
    mothers, fathers = population[np.where(standings[b] < standings[a], b, a)].reshape(
        2, -1, n_members
    )
    cuts = rng.integers(1, n_members, POPULATION // 2) * (rng.random(POPULATION // 2) < 0.5)
    swapped = (mothers ^ fathers) & (np.arange(n_members) < cuts[:, None])
    children = np.concatenate([mothers ^ swapped, fathers ^ swapped])
    flips = rng.integers(children.size, size=rng.binomial(children.size, 1 / n_members))
    children.ravel()[flips] ^= True
    return _with_three_members(children, rng)


def _with_three_members(population: Array, rng: np.random.Generator) -> Array:
    while len(small := np.flatnonzero(np.count_nonzero(population, axis=1) < 3)):
        population[small, rng.integers(population.shape[1], size=len(small))] = True
    return population


def genetic(losses: Losses, validation: Losses | None, n_members: int, n_generations: int) -> float:
    rng = np.random.default_rng(0)
    population = _with_three_members(rng.random((POPULATION, n_members)) < 0.5, rng)
    archive = np.inf
    for _ in range(n_generations):
        subsets = population.astype(np.float32)
        fitness = losses(subsets)
        archive = min(archive, (fitness if validation is None else validation(subsets)).min())
        elite = population[fitness.argmin()]
        population = _breed(population, fitness, rng)
        population[0] = elite
    return float(archive)


def _front_numbers(sizes: Array, losses: Array) -> Array:
    """Peels fronts until they hold a population."""
    ranks = np.full(len(sizes), len(sizes))
    rest, rank = np.lexsort((losses, sizes)), 0
    while len(rest) > POPULATION:
        lowest = np.minimum.accumulate(losses[rest])
        leads = np.r_[True, lowest[1:] < lowest[:-1]]
        ranks[rest[leads]] = rank
        rest, rank = rest[~leads], rank + 1
    return ranks


def pareto(losses: Losses, n_members: int, n_generations: int) -> float:
    """NSGA-II on loss and size, spared the crowding distance."""
    rng = np.random.default_rng(0)
    density = np.linspace(0, 1, POPULATION)[:, None] ** 2
    children = _with_three_members(rng.random((POPULATION, n_members)) < density, rng)
    parents, fitness = children[:0], np.empty(0)
    for _ in range(n_generations):
        parents = np.concatenate([parents, children])
        fitness = np.concatenate([fitness, losses(children.astype(np.float32))])
        ranks = _front_numbers(np.count_nonzero(parents, axis=1), fitness)
        kept = np.lexsort((fitness, ranks))[:POPULATION]
        parents, fitness = parents[kept], fitness[kept]
        children = _breed(parents, ranks[kept], rng)
    return float(fitness.min())


def exhaustive(losses: Losses, n_members: int, batch: int) -> float:
    subsets = (np.arange(2**n_members)[:, None] >> np.arange(n_members) & 1).astype(np.float32)
    subsets = subsets[subsets.sum(axis=1) >= 3]
    return min(losses(subsets[i : i + batch]).min() for i in range(0, len(subsets), batch))


class Greedy:
    """Forward selection from running sums of one row for each member."""

    def __init__(self, objective: str, X: Array, y: Array, gram: bool = False) -> None:
        self.objective, self.y, self.n_members = objective, y, X.shape[1]
        if objective == "brier":
            self.rows, self.scale = objectives.residuals(X, y)
            self.squares = np.einsum("mk,mk->m", self.rows, self.rows)
            self.columns = dict(enumerate(self.rows @ self.rows.T)) if gram else {}
        elif objective == "log_loss":
            self.rows = objectives.true_class(X, y)
        elif objective == "error":
            self.rows = objectives.rival_leads(X, y)
        else:
            self.rows = objectives.class_scores(X) if objective == "roc_auc" else X

    def run(self, n_rounds: int, n_bags: int = 1) -> tuple[float, Array]:
        """The lowest loss of any bag, and the mean of their weights."""
        rng = np.random.default_rng(0)
        weights, lowest = np.zeros(self.n_members), np.inf
        bag_size = round(BAG_FRACTION * self.n_members)
        for _ in range(n_bags):
            bag = rng.permutation(self.n_members)[:bag_size] if n_bags > 1 else None
            grow = {"brier": self._brier, "vote_error": self._votes}.get(self.objective, self._sums)
            path, losses = zip(*grow(n_rounds, slice(None) if bag is None else bag), strict=True)
            kept = np.array(path[: np.argmin(losses) + 1])
            weights += np.bincount(kept if bag is None else bag[kept], None, self.n_members) / len(
                kept
            )
            lowest = min(lowest, *losses)
        return float(lowest), weights / n_bags

    def _sums(self, n_rounds: int, bag: Any) -> Any:
        rows = self.rows[bag]
        sums, tried = np.zeros_like(rows[0]), np.empty_like(rows)
        for size in range(1, n_rounds + 1):
            np.add(rows, sums, out=tried)
            if self.objective == "log_loss":
                losses = objectives.mean_log_loss(tried) + np.log(size)
            elif self.objective == "error":
                losses = objectives.count_lost(tried) / len(self.y)
            else:
                losses = -objectives.mean_auc(tried, self.y)
            sums += rows[best := losses.argmin()]
            yield best, losses[best]

    def _brier(self, n_rounds: int, bag: Any) -> Any:
        members = np.arange(self.n_members)[bag]
        total, increases = 0.0, self.squares[bag].astype(np.float64)
        for size in range(1, n_rounds + 1):
            member = members[best := increases.argmin()]
            total += increases[best]
            if member not in self.columns:
                self.columns[member] = self.rows @ self.rows[member]
            increases += 2 * self.columns[member][bag]
            yield best, total * self.scale / size**2

    def _votes(self, n_rounds: int, bag: Any) -> Any:
        """Looks at the candidates' votes only on the rows that one vote can turn."""
        votes, y, rows = self.rows[:, bag], self.y, np.arange(len(self.y))
        classes = np.arange(max(votes.max(), y.max()) + 1)
        rivals = (classes[:, None] < y).astype(np.int16)
        rivals[y, rows] = -30_000
        right = np.zeros(len(y), dtype=np.int16)
        for _ in range(n_rounds):
            lead = right - rivals.max(axis=0)
            behind, level = np.flatnonzero(lead == -1), np.flatnonzero(lead == 0)
            errors = np.count_nonzero(lead < 0) - (votes[behind] == y[behind, None]).sum(axis=0)
            errors += (rivals[votes[level], level[:, None]] == right[level, None]).sum(axis=0)
            vote = votes[:, best := errors.argmin()]
            right += vote == y
            rivals[vote, rows] += 1
            yield best, errors[best] / len(y)


def autogluon(objective: str, probabilities: Array, y: Array, n_rounds: int) -> float:
    from autogluon.core.metrics import get_metric
    from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection

    metric = get_metric({"error": "accuracy"}.get(objective, objective), "multiclass")
    selection = EnsembleSelection(n_rounds, "multiclass", metric)
    return float(selection.fit(list(probabilities.swapaxes(0, 1)), y).train_score_)
