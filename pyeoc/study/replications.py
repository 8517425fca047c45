"""The searches, and the scoring of what they find, as jobs that may run elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from pyeoc._jobs import run_jobs
from pyeoc._progress import tracked
from pyeoc._validation import Validation
from pyeoc.fusion import Rule, fit_rule
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection import ObjectiveLike, Selector
from pyeoc.selection.fitting import search_with
from pyeoc.selection.problem import SearchResult
from pyeoc.study.catalogue import WHOLE_POOL
from pyeoc.study.parts import Parts

Weights = NDArray[np.float64]
Ensembles = dict[tuple[str, int], SearchResult]


def run_searches(
    parts: Parts,
    selector: Selector,
    objectives: Mapping[str, ObjectiveLike],
    seeds: list[int],
    n_jobs: int | None,
    progress: bool,
) -> Ensembles:
    """The whole pool, then what each objective finds in each replication.

    Only an objective's first replication keeps its history.
    """
    keys = [(name, replication) for replication in range(len(seeds)) for name in objectives]
    tasks = [(objectives[name], seeds[replication], replication == 0) for name, replication in keys]
    results = run_jobs(partial(_search, selector, parts.search, parts.validation), tasks, n_jobs)
    found = dict(zip(keys, tracked(results, len(keys), "Searches", progress), strict=True))
    own = parts.member_weight
    weights = np.ones(parts.search.outputs.n_members) if own is None else own
    ensembles = {(WHOLE_POOL, 0): SearchResult(weights / weights.sum())}
    return ensembles | {(name, i): found[name, i] for name in objectives for i in range(len(seeds))}


def _search(
    template: Selector,
    search: LabelledOutputs,
    validation: LabelledOutputs,
    task: tuple[ObjectiveLike, int, bool],
) -> SearchResult:
    objective, seed, keeps_history = task
    selector = clone(template).set_params(objective=objective)
    if "random_state" in selector.get_params(deep=False):
        selector.set_params(random_state=seed)
    found = search_with(selector, search, validation)
    return found if keeps_history else SearchResult(found.weights, found.objective_value)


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
    """For each rule, where it is right on the holdout rows, and its accuracy on the test rows.

    One fitted rule exists at a time, since a rule's tables can be large.
    """
    scored = [with_members(part, weights) for part in (holdout, test)]
    on_holdout, on_test = zip(
        *(_hits(fitted_copy(rule, training, weights), scored) for rule in rules), strict=True
    )
    return np.array(on_holdout), np.average(on_test, axis=1, weights=test.weights)


def _hits(rule: Rule, parts: list[LabelledOutputs]) -> list[NDArray[np.bool_]]:
    return [rule.predict(part.outputs) == part.labels for part in parts]


def with_members(rows: LabelledOutputs, weights: Weights) -> LabelledOutputs:
    """The outputs of the members that have weight. A whole pool's are not copied."""
    return rows if weights.all() else rows.take_members(np.flatnonzero(weights))


def fitted_copy(rule: Rule, training: LabelledOutputs, weights: Weights) -> Rule:
    """A copy of the rule, fitted on the members that have weight."""
    kept = weights[weights > 0]
    return fit_rule(clone(rule), with_members(training, weights), kept if np.ptp(kept) else None)
