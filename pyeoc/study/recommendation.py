"""Which ensemble and rule to use, decided on the holdout rows and then tested."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyeoc._validation import Validation
from pyeoc.fusion import Rule
from pyeoc.outputs.labels import encode_known
from pyeoc.study.measurement import Answers, measure
from pyeoc.study.parts import Parts
from pyeoc.study.replications import Ensembles, fitted_copy, with_members


@dataclass(frozen=True)
class Choice:
    """An ensemble with its rule, and how it did on the test rows.

    Attributes
    ----------
    objective, rule : str
        Their names in the study. The objective is "whole_pool" if nothing was pruned.
    replication : int
        The search that found the ensemble.
    members : list of int
        Positions in the pool.
    weights : list of float
        Those members' weights.
    accuracy : float
        The weighted fraction of test rows that it gets right.
    interval : tuple of float
        The accuracy's 95% interval, which counts groups and uneven weights.
    gain : float
        The accuracy less that of the whole pool with the study's first rule.
    gain_interval : tuple of float
        The gain's 95% interval.
    p_value : float
        That of McNemar's two-sided test of the gain.
    balanced_accuracy, roc_auc, log_loss : float
        Its other scores, the last two from the rule's probabilities.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.study import run_study
    >>> choice = run_study(*load_wine(return_X_y=True), objectives=[], rules="MAJ").recommendation
    >>> choice.objective, choice.rule, len(choice.members)
    ('whole_pool', 'MAJ', 100)
    """

    objective: str
    rule: str
    replication: int
    members: list[int]
    weights: list[float]
    accuracy: float
    interval: tuple[float, float]
    gain: float
    gain_interval: tuple[float, float]
    p_value: float
    balanced_accuracy: float
    roc_auc: float
    log_loss: float


def recommend(
    runs: pd.DataFrame,
    validation: Validation,
    ensembles: Ensembles,
    rules: Mapping[str, Rule],
    parts: Parts,
) -> list[Choice]:
    """The ensemble to use, the smallest within one standard error of it, and the whole pool."""
    cells = runs.groupby(["objective", "rule"], sort=False)["holdout_accuracy"]
    candidates = list(runs.loc[cells.idxmax()].drop(columns="accuracy").itertuples())
    chosen, errors = validation.winner(), validation.means
    near = np.flatnonzero(validation.within_one_error(chosen)).tolist()
    smallest = min(near, key=lambda i: (candidates[i].n_members, errors[i]))

    answers = {i: _answers(candidates[i], ensembles, rules, parts) for i in {chosen, smallest, 0}}
    choices = {}
    for i, own in answers.items():
        run = candidates[i]
        weights = ensembles[run.objective, run.replication].weights
        choices[i] = Choice(
            run.objective,
            run.rule,
            int(run.replication),
            np.flatnonzero(weights).tolist(),
            weights[weights > 0].tolist(),
            **measure(parts.test, own, own, answers[0]),
        )
    return [choices[i] for i in (chosen, smallest, 0)]


def _answers(run: Any, ensembles: Ensembles, rules: Mapping[str, Rule], parts: Parts) -> Answers:
    weights = ensembles[run.objective, run.replication].weights
    rule = fitted_copy(rules[run.rule], parts.validation, weights)
    outputs = with_members(parts.test, weights).outputs
    # A rule may keep the classes in an order of its own, or know only those that it was shown.
    columns = pd.Index(getattr(rule, "classes_", outputs.classes)).get_indexer(outputs.classes)
    proba = np.where(columns >= 0, rule.predict_proba(outputs)[:, columns], 0)
    return Answers(proba, encode_known(rule.predict(outputs), outputs.classes, "The prediction"))
