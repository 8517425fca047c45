"""Running a comparison."""

import logging
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd

from pyeoc._atomic import StrPath
from pyeoc._checks import check_count, draw_seed
from pyeoc._errors import prefixed
from pyeoc._estimators import clone_model
from pyeoc._jobs import run_jobs
from pyeoc._progress import Shown, check_progress, tracked
from pyeoc._types import Seed
from pyeoc.comparison.result import Comparison
from pyeoc.comparison.scorers import make_scorer, name_scorings
from pyeoc.comparison.splits import check_dataset, make_splits
from pyeoc.comparison.trials import Checkpoint, Outcome, Trial, run_trial

#: A data set, an estimator, a repeat and a fold.
_Key = tuple[str, str, int, int]


def compare(
    estimators: Mapping[str, Any],
    datasets: Mapping[str, Any],
    *,
    cv: Any = 5,
    n_repeats: int = 1,
    scoring: Any = "accuracy",
    dependence: str = "auto",
    checkpoint: StrPath | None = None,
    n_jobs: int | None = None,
    progress: bool | Literal["auto"] = "auto",
    random_state: Seed = 0,
) -> Comparison:
    """Cross-validate classifiers on many data sets, all on the same splits.

    A fit or a score that fails is logged and recorded, and the rest go on.

    Parameters
    ----------
    estimators : dict
        Classifiers by name. Each is cloned for each split.
    datasets : dict
        ``(X, y)`` or ``(X, y, groups)`` by name. A group's rows are held out together, and the
        groups also reach any estimator whose `fit` has a parameter `groups`. `X` may be a dict of
        members' outputs, as ``EnsembleClassifier("precomputed")`` takes.
    cv : int, splitter or list of (train, test) pairs, default=5
        A number gives shuffled, stratified folds. Anything else is used as it is, and is refused
        if it cuts a group.
    n_repeats : int, default=1
        How many times the rows are shuffled into new folds. It needs a number as `cv`.
    scoring : str, callable, Metric, None, or a list or dict of them, default="accuracy"
        One of "accuracy", "balanced_accuracy", "f1", "roc_auc", "average_precision", "log_loss"
        and "brier"; the name of a scikit-learn scorer; a scorer ``f(estimator, X, y)``; or a metric
        ``f(y_true, y_pred)``. None stands for each estimator's own `score` method. The result is
        about the first; `Comparison.by` gives the others.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        Which other rows are held out together, if `cv` is a number, as in
        `pyeoc.splitting.find_dependence`. What was found is in `Comparison.notes`.
    checkpoint : str or path-like, default=None
        A folder in which each finished fit's scores are kept. A later call runs only the fits that
        are missing or failed, or whose estimator, data, split or scoring has changed.
    n_jobs : int, default=None
        Fits that run at once, on joblib's active backend, which may be a Dask cluster.
    progress : bool or "auto", default="auto"
        Whether to show a progress bar. "auto" shows one in a terminal and in a notebook.
    random_state : int, RandomState, Generator or None, default=0
        Shuffles the folds, and seeds estimators whose `random_state` is None.

    Returns
    -------
    Comparison
        The scores, with ranks, tests, a diagram and a LaTeX table.

    References
    ----------
    J. Demšar, "Statistical comparisons of classifiers over multiple data sets", Journal of Machine
    Learning Research 7, 2006.

    Examples
    --------
    >>> from sklearn.datasets import load_iris, load_wine
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from pyeoc.comparison import compare
    >>> result = compare(
    ...     {"bayes": GaussianNB(), "guess": DummyClassifier()},
    ...     {"iris": load_iris(return_X_y=True), "wine": load_wine(return_X_y=True)},
    ... )
    >>> result.mean_ranks().to_dict()
    {'bayes': 1.0, 'guess': 2.0}
    """
    unfitted = _check_estimators(estimators)
    _check_names("datasets", datasets)
    cv = _check_cv(cv, check_count("n_repeats", n_repeats))
    scorings, seed = name_scorings(scoring), draw_seed(random_state)
    shown = check_progress(progress)
    trials: dict[_Key, Trial] = {}
    notes = {}
    for name, given in datasets.items():
        try:
            data = check_dataset(given)
            splits, notes[name] = make_splits(data, cv, n_repeats, dependence, seed)
        except ValueError as error:
            raise prefixed(f"Data set {name!r}: ", error) from error
        scorers = {key: make_scorer(value, data.classes) for key, value in scorings.items()}
        trials |= {
            (name, label, split.repeat, split.fold): Trial(estimator, data, split, scorers, seed)
            for label, estimator in unfitted.items()
            for split in splits
        }
    kept = None if checkpoint is None else Checkpoint(checkpoint, scorings)
    outcomes = _run(trials, kept, n_jobs, shown)
    result = Comparison(
        _as_frame(outcomes, list(scorings)),
        {key: scorer.greater_is_better for key, scorer in scorers.items()},
        {name: note for name, note in notes.items() if note},
    )
    for line in result.describe_failures():
        logging.getLogger("pyeoc").warning(line)
    return result


def _check_names(parameter: str, named: Any) -> None:
    if not isinstance(named, Mapping) or not named:
        got = "an empty one" if isinstance(named, Mapping) else f"a {type(named).__name__}"
        raise ValueError(f"{parameter} must be a dict by name; got {got}.")


def _check_estimators(estimators: Mapping[str, Any]) -> dict[str, Any]:
    _check_names("estimators", estimators)
    for name, estimator in estimators.items():
        is_instance = not isinstance(estimator, type)
        if not (is_instance and hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
            raise ValueError(f"{name!r} is not a scikit-learn estimator; got {estimator!r}.")
    return {name: clone_model(estimator) for name, estimator in estimators.items()}


def _check_cv(cv: Any, n_repeats: int) -> Any:
    if cv is None or isinstance(cv, Integral):
        return check_count("cv", 5 if cv is None else cv, 2)
    if n_repeats > 1:
        raise ValueError(
            "n_repeats applies only to a number of folds. Pass a splitter that repeats by itself, "
            "such as RepeatedStratifiedKFold."
        )
    return list(cv) if isinstance(cv, Iterator) else cv


def _run(
    trials: dict[_Key, Trial], checkpoint: Checkpoint | None, n_jobs: int | None, shown: Shown
) -> dict[_Key, Outcome]:
    outcomes = {key: checkpoint.read(trial) for key, trial in trials.items()} if checkpoint else {}
    missing = [key for key in trials if not outcomes.get(key)]
    finished = run_jobs(run_trial, [trials[key] for key in missing], n_jobs)
    for key, outcome in zip(missing, tracked(finished, len(missing), "Fits", shown), strict=True):
        outcomes[key] = outcome
        if checkpoint:
            checkpoint.write(trials[key], outcome)
    return {key: outcome for key, outcome in outcomes.items() if outcome}


def _as_frame(outcomes: dict[_Key, Outcome], names: list[str]) -> pd.DataFrame:
    rows = [
        (*key, name, done.scores.get(name, np.nan), done.fit_seconds, done.errors.get(name))
        for key, done in outcomes.items()
        for name in names
    ]
    keys = ["dataset", "estimator", "repeat", "fold", "scoring"]
    return pd.DataFrame(rows, columns=[*keys, "score", "fit_seconds", "error"])
