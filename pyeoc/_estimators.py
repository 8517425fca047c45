"""Seeding, weighting and describing any scikit-learn estimator."""

from collections.abc import Callable, Iterable, Iterator
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags


def seeds_from(rng: np.random.RandomState) -> Iterator[int]:
    while True:
        yield int(rng.randint(2**31 - 1))


def set_seeds(estimator: Any, seeds: Iterator[int], only_unset: bool = True) -> Any:
    """Set the estimator's random_state parameters in place, nested ones included."""
    if chosen := {
        name: next(seeds)
        for name, value in sorted(estimator.get_params().items())
        if name.rpartition("__")[2] == "random_state" and (value is None or not only_unset)
    }:
        estimator.set_params(**chosen)
    return estimator


def takes_keyword(function: Callable[..., Any], name: str) -> bool:
    parameters = signature(function).parameters.values()
    return any(p.name == name or p.kind is Parameter.VAR_KEYWORD for p in parameters)


def weight_keyword(who: str, estimator: Any) -> str:
    """The argument of `fit` that takes sample weights."""
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, last = estimator.steps[-1]
        return f"{step}__{weight_keyword(who, last)}"
    if not takes_keyword(estimator.fit, "sample_weight"):
        raise ValueError(f"{who} ({type(estimator).__name__}) takes no sample_weight.")
    return "sample_weight"


def with_inputs_of(tags: Tags, parts: Iterable[Any]) -> Tags:
    """`tags`, accepting sparse rows and NaN where all the parts say that they do."""
    parts = list(parts)
    if parts and all(hasattr(part, "__sklearn_tags__") for part in parts):
        inputs = [get_tags(part).input_tags for part in parts]
        tags.input_tags.sparse = all(accepts.sparse for accepts in inputs)
        tags.input_tags.allow_nan = all(accepts.allow_nan for accepts in inputs)
    return tags
