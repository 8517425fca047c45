"""How often the 95% intervals hold the true value, by simulation: `python -m bench.coverage`."""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._intervals import compare_hits, estimate_proportion
from pyeoc._types import Floats, Integers

Hits = NDArray[np.bool_]
Rows = tuple[Hits, Hits, Floats | None, Integers | None]


def scenario(
    n_groups: int,
    group_size: Callable[[np.random.Generator, int], Integers] | None = None,
    weight_spread: float = 0.0,
    positives: float = 0.5,
    separation: float = 0.8,
) -> Callable[[np.random.Generator, int], Rows]:
    """Draws where two classifiers are right. A group shares its label and most noise."""

    def draw(rng: np.random.Generator, times: int = 1) -> Rows:
        n = times * n_groups
        groups = np.arange(n).repeat(1 if group_size is None else group_size(rng, n))
        target = (rng.permutation(n) < round(positives * n)).astype(np.intp)[groups]
        noise = 0.9 * rng.normal(size=(2, n))[:, groups] + 0.44 * rng.normal(size=(2, len(groups)))
        signal = separation * (2 * target - 1)
        margins = signal + noise[0], signal + 0.8 * noise[0] + 0.8 * noise[1]
        first, second = ((margin > 0) == target for margin in margins)
        weights = rng.lognormal(0, weight_spread, len(groups)) if weight_spread else None
        return first, second, weights, None if group_size is None else groups

    return draw


SCENARIOS = {
    "300 independent rows": scenario(300),
    "20 independent rows": scenario(20),
    "100 rows, 99% right": scenario(100, separation=2.33),
    "15 positives in 500 rows": scenario(500, positives=0.03),
    "30 groups of 10": scenario(30, lambda rng, n: np.full(n, 10)),
    "10 groups of 50": scenario(10, lambda rng, n: np.full(n, 50)),
    "60 groups of 1 to about 40": scenario(60, lambda rng, n: rng.geometric(0.1, n)),
    "300 rows, log-normal weights": scenario(300, weight_spread=1.5),
}


def coverage(draw: Callable[[np.random.Generator, int], Rows], n_trials: int) -> dict[str, float]:
    """For the accuracy and for the gain in it, the fraction of intervals that hold the truth."""
    rng = np.random.default_rng(0)
    first, second, _, _ = draw(rng, 2000)
    truths = {"accuracy": first.mean(), "gain": first.mean() - second.mean()}
    covered = dict.fromkeys(truths, 0)
    for _ in range(n_trials):
        first, second, weights, groups = draw(rng, 1)
        found = {
            "accuracy": estimate_proportion(first, weights, groups),
            "gain": compare_hits(first, second, weights, groups)[0],
        }
        for name, estimate in found.items():
            covered[name] += estimate.interval[0] <= truths[name] <= estimate.interval[1]
    return {name: count / n_trials for name, count in covered.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400, help="for each row (default: 400)")
    n_trials = parser.parse_args().trials
    table = {name: coverage(draw, n_trials) for name, draw in SCENARIOS.items()}
    print((100 * pd.DataFrame(table).T).round(1).to_string())
