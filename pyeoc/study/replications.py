"""The searches, and the scoring of what they find, as jobs that may run elsewhere."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from pyeoc._estimators import takes_keyword
from pyeoc._jobs import run_jobs
from pyeoc._progress import tracked
from pyeoc._validation import Validation
from pyeoc.fusion import Rule, fit_rule
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection import ObjectiveLike, Selector, WeakEnsembleWarning, fit_selector
from pyeoc.study.catalogue import WHOLE_POOL
from pyeoc.study.parts import Parts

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
    selector: Selector,
    objectives: Mapping[str, ObjectiveLike],
    seeds: list[int],
    n_jobs: int | None,
    progress: bool,
) -> Ensembles:
    """The whole pool, then what each objective finds in each replication."""
    keys = [(name, replication) for replication in range(len(seeds)) for name in objectives]
    tasks = [(objectives[name], seeds[replication], replication == 0) for name, replication in keys]
    results = run_jobs(partial(_search, selector, parts.search, parts.validation), tasks, n_jobs)
    found = dict(zip(keys, tracked(results, len(keys), "Searches", progress), strict=True))
    own = parts.member_weight
    weights = np.ones(parts.search.outputs.n_members) if own is None else own
    ensembles = {(WHOLE_POOL, 0): Found(weights / weights.sum())}
    return ensembles | {(name, i): found[name, i] for name in objectives for i in range(len(seeds))}


def _search(
    template: Selector,
    search: LabelledOutputs,
    validation: LabelledOutputs,
    task: tuple[ObjectiveLike, int, bool],
) -> Found:
    objective, seed, keeps_history = task
    selector = clone(template).set_params(objective=objective)
    if "random_state" in selector.get_params(deep=False):
        selector.set_params(random_state=seed)
    with warnings.catch_warnings():
        # The table shows which objectives choose badly.
        warnings.simplefilter("ignore", WeakEnsembleWarning)
        fit_selector(selector, search, validation if takes_keyword(selector.fit, "X_val") else None)
    history = getattr(selector, "history_", None) if keeps_history else None
    weights = np.asarray(selector.weights_, dtype=np.float64)
    return Found(weights, getattr(selector, "objective_value_", np.nan), history)


def score_ensembles(
    parts: Parts,
    rules: Mapping[str, Rule],
    ensembles: Ensembles,
    n_jobs: int | None,
    progress: bool,
) -> tuple[pd.DataFrame, Validation]:
    """A table row for each ensemble and rule, and each holdout row's error for choosing among them.

    A candidate is an objective with a rule, in the table's order, and its error is the mean over
    the replications. An ensemble that was found twice is scored once.
    """
    finders = defaultdict(list)
    for key, found in ensembles.items():
        finders[found.weights.tobytes()].append(key)
    distinct = [ensembles[keys[0]].weights for keys in finders.values()]
    job = partial(_score, list(rules.values()), parts.validation, parts.holdout, parts.test)
    results = tracked(run_jobs(job, distinct, n_jobs), len(distinct), "Ensembles", progress)

    holdout, accuracies = parts.holdout, {}
    n_runs = Counter(objective for objective, _ in ensembles)
    places = {objective: place for place, objective in enumerate(n_runs)}
    errors = np.zeros((len(n_runs), len(rules), len(holdout.target)))
    for keys, (holdout_hits, on_test) in zip(finders.values(), results, strict=True):
        on_holdout = np.average(holdout_hits, axis=1, weights=holdout.weights)
        for key in keys:
            accuracies[key] = list(zip(on_holdout, on_test, strict=True))
            errors[places[key[0]]] += ~holdout_hits / n_runs[key[0]]
    rows = [
        (*key, rule, np.count_nonzero(found.weights), found.objective_value, *pair)
        for key, found in ensembles.items()
        for rule, pair in zip(rules, accuracies[key], strict=True)
    ]
    columns = "objective replication rule n_members objective_value holdout_accuracy accuracy"
    validation = Validation(np.concatenate(errors), holdout.weights, holdout.groups)
    return pd.DataFrame(rows, columns=columns.split()), validation


def _score(
    rules: list[Rule],
    training: LabelledOutputs,
    holdout: LabelledOutputs,
    test: LabelledOutputs,
    weights: Weights,
) -> tuple[NDArray[np.bool_], Weights]:
    """For each rule, where it is right on the holdout rows, and its accuracy on the test rows."""
    on_holdout, on_test = zip(
        *right_answers(rules, training, [holdout, test], weights), strict=True
    )
    return np.array(on_holdout), np.average(on_test, axis=1, weights=test.weights)


def right_answers(
    rules: Sequence[Rule],
    training: LabelledOutputs,
    scored: list[LabelledOutputs],
    weights: Weights,
) -> list[list[NDArray[np.bool_]]]:
    """For each rule and each scored part, which rows the ensemble with these weights gets right."""
    tests = [(part.outputs.take_members(np.flatnonzero(weights)), part.labels) for part in scored]
    return [
        [rule.predict(outputs) == labels for outputs, labels in tests]
        for rule in fitted_rules(rules, training, weights)
    ]


def fitted_rules(rules: Sequence[Rule], training: LabelledOutputs, weights: Weights) -> list[Rule]:
    """Copies of the rules, fitted on the members that have weight."""
    kept = np.flatnonzero(weights)
    rows, uneven = training.take_members(kept), weights[kept] if np.ptp(weights[kept]) else None
    return [fit_rule(clone(rule), rows, uneven) for rule in rules]
