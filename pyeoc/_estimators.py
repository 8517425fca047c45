"""Seeding and weighting any scikit-learn estimator."""

from collections.abc import Iterator
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator


def is_pipeline(estimator: Any) -> bool:
    # Importing the class would import much of scikit-learn and SciPy.
    return "steps" in getattr(estimator, "__dict__", ())


def seeds_from(rng: np.random.RandomState) -> Iterator[int]:
    while True:
        yield int(rng.randint(2**31 - 1))


def set_seeds(estimator: Any, seeds: Iterator[int], only_unset: bool = True) -> Any:
    """Set the estimator's random_state parameters in place, nested ones included."""
    parameters = estimator.get_params()
    if chosen := {
        name: next(seeds)
        for name, value in sorted(parameters.items())
        if name.rpartition("__")[2] == "random_state" and (value is None or not only_unset)
    }:
        estimator.set_params(**chosen)
    # get_params does not look into a plain list, such as a union's pools.
    for value in parameters.values():
        for inner in value if isinstance(value, list | tuple) else ():
            if isinstance(inner, BaseEstimator):
                set_seeds(inner, seeds, only_unset)
    return estimator


def weight_keyword(who: str, estimator: Any) -> str:
    """The argument of `fit` that takes sample weights."""
    if is_pipeline(estimator) and not get_config()["enable_metadata_routing"]:
        step, last = estimator.steps[-1]
        return f"{step}__{weight_keyword(who, last)}"
    parameters = signature(estimator.fit).parameters.values()
    if not any(p.name == "sample_weight" or p.kind is Parameter.VAR_KEYWORD for p in parameters):
        raise ValueError(f"{who} ({type(estimator).__name__}) takes no sample_weight.")
    return "sample_weight"
