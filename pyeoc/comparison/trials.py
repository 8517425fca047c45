"""One estimator on one split, and the folder in which finished trials are kept."""

import json
from dataclasses import asdict, dataclass
from inspect import signature
from pathlib import Path
from pickle import PicklingError
from time import perf_counter
from typing import Any

import joblib
import numpy as np

from pyeoc._atomic import StrPath, write_text
from pyeoc._estimators import clone_model, is_pairwise, seeds_from, set_seeds
from pyeoc._rows import take_columns
from pyeoc.comparison.scorers import FittedModel, Scorer
from pyeoc.comparison.splits import Dataset, Split


@dataclass(frozen=True)
class Trial:
    estimator: Any
    data: Dataset
    split: Split
    scorers: dict[str, Scorer]
    seed: int


@dataclass(frozen=True)
class Outcome:
    """Each scoring has either a score or an error."""

    scores: dict[str, float]
    errors: dict[str, str]
    fit_seconds: float


def run_trial(trial: Trial) -> Outcome:
    """Whatever an estimator or a score raises is recorded, so that the other trials go on."""
    # A precomputed kernel keeps only the columns of the training rows.
    columns = trial.split.train if is_pairwise(trial.estimator) else None
    X, y = trial.data.take(trial.split.train)
    start = perf_counter()
    try:
        model = _fit(trial, take_columns(X, columns), y)
    except Exception as error:
        return Outcome({}, dict.fromkeys(trial.scorers, _describe(error)), perf_counter() - start)
    outcome = Outcome({}, {}, perf_counter() - start)
    X, y = trial.data.take(trial.split.test)
    X = take_columns(X, columns)
    stand_in = FittedModel(model, X)
    for name, scorer in trial.scorers.items():
        try:
            scored = model if scorer.needs_model else stand_in
            outcome.scores[name] = float(scorer.function(scored, X, y))
        except Exception as error:
            outcome.errors[name] = _describe(error)
    return outcome


def _fit(trial: Trial, X: Any, y: Any) -> Any:
    groups, split = trial.data.groups, trial.split
    rng = np.random.RandomState([trial.seed % 2**32, split.repeat, split.fold])
    model = set_seeds(clone_model(trial.estimator), seeds_from(rng))
    if groups is not None and "groups" in signature(model.fit).parameters:
        model.fit(X, y, groups=groups[split.train])
    else:
        model.fit(X, y)
    return model


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


class Checkpoint:
    """A small JSON file for each trial that succeeded, named by a hash of all that went into it."""

    def __init__(self, folder: StrPath, scorings: dict[str, Any]) -> None:
        self._folder, self._scorings = Path(folder), scorings
        self._folder.mkdir(parents=True, exist_ok=True)
        self._hashes: dict[int, str] = {}

    def read(self, trial: Trial) -> Outcome | None:
        path = self._path(trial)
        try:
            return Outcome(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            raise ValueError(
                f"{path} is damaged. Delete it, and its fit will be run again."
            ) from error

    def write(self, trial: Trial, outcome: Outcome) -> None:
        if not outcome.errors:
            write_text(self._path(trial), json.dumps(asdict(outcome)))

    def _path(self, trial: Trial) -> Path:
        parts = (trial.estimator, trial.data, trial.split, self._scorings)
        return self._folder / f"{joblib.hash([trial.seed, *map(self._hash, parts)])}.json"

    def _hash(self, part: Any) -> str:
        if id(part) not in self._hashes:
            try:
                self._hashes[id(part)] = joblib.hash(part)
            except (PicklingError, AttributeError):
                # Lambdas and local classes have no name to be pickled by.
                self._hashes[id(part)] = joblib.hash(joblib.wrap_non_picklable_objects([part]))
        return self._hashes[id(part)]
