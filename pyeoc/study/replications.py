"""The searches, and the scoring of what they find, as jobs that may run elsewhere."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from pyeoc._jobs import run_jobs
from pyeoc._progress import tracked
from pyeoc.selection import WeakEnsembleWarning
from pyeoc.study.catalogue import WHOLE_POOL
from pyeoc.study.parts import Part, Parts

Weights = NDArray[np.float64]


@dataclass(frozen=True)
class Found:
    """One search's ensemble. Only an objective's first replication keeps its history."""

    weights: Weights
    objective_value: float = np.nan
    history: dict[str, NDArray[Any]] | None = None


Ensembles = dict[tuple[str, int], Found]


def run_searches(
    parts: Parts,
    selector: Any,
    objectives: Mapping[str, Any],
    seeds: list[int],
    n_jobs: int | None,
    progress: bool,
) -> Ensembles:
    """The whole pool, then what each objective finds in each replication."""
    keys = [(name, replication) for replication in range(len(seeds)) for name in objectives]
    tasks = [(objectives[name], seeds[replication], replication == 0) for name, replication in keys]
    results = run_jobs(partial(_search, selector, parts.search, parts.validation), tasks, n_jobs)
    found = dict(zip(keys, tracked(results, len(keys), "Searches", progress), strict=True))
    n_members = len(parts.member_names)
    ensembles = {(WHOLE_POOL, 0): Found(np.full(n_members, 1 / n_members))}
    return ensembles | {(name, i): found[name, i] for name in objectives for i in range(len(seeds))}


def _search(template: Any, search: Part, validation: Part, task: tuple[Any, int, bool]) -> Found:
    objective, seed, keeps_history = task
    selector = clone(template).set_params(objective=objective)
    if hasattr(selector, "random_state"):
        selector.random_state = seed
    with warnings.catch_warnings():
        # The table shows which objectives choose badly.
        warnings.simplefilter("ignore", WeakEnsembleWarning)
        selector.fit(*search, X_val=validation.outputs, y_val=validation.truth)
    history = selector.history_ if keeps_history else None
    return Found(selector.weights_, selector.objective_value_, history)


def score_ensembles(
    parts: Parts, rules: Mapping[str, Any], ensembles: Ensembles, n_jobs: int | None, progress: bool
) -> pd.DataFrame:
    """One row for each ensemble and rule. An ensemble that was found twice is scored once."""
    distinct = {found.weights.tobytes(): found.weights for found in ensembles.values()}
    job = partial(_accuracies, list(rules.values()), parts.validation, [parts.holdout, parts.test])
    results = tracked(
        run_jobs(job, distinct.values(), n_jobs), len(distinct), "Ensembles", progress
    )
    scores = dict(zip(distinct, results, strict=True))
    rows = [
        (name, replication, rule, np.count_nonzero(found.weights), found.objective_value, *pair)
        for (name, replication), found in ensembles.items()
        for rule, pair in zip(rules, scores[found.weights.tobytes()], strict=True)
    ]
    columns = "objective replication rule n_members objective_value holdout_accuracy accuracy"
    return pd.DataFrame(rows, columns=columns.split())


def _accuracies(
    rules: list[Any], training: Part, scored: list[Part], weights: Weights
) -> list[list[float]]:
    return [
        [float(right.mean()) for right in by_part]
        for by_part in right_answers(rules, training, scored, weights)
    ]


def right_answers(
    rules: list[Any], training: Part, scored: list[Part], weights: Weights
) -> list[list[NDArray[np.bool_]]]:
    """For each rule and each scored part, which rows the ensemble with these weights gets right."""
    kept = np.flatnonzero(weights)
    uneven = {"member_weight": weights[kept]} if np.ptp(weights[kept]) else {}
    known, *unknown = (part.outputs.take_members(kept) for part in (training, *scored))
    fitted = (clone(rule).fit(known, training.truth, **uneven) for rule in rules)
    return [
        [rule.predict(outputs) == part.truth for outputs, part in zip(unknown, scored, strict=True)]
        for rule in fitted
    ]
