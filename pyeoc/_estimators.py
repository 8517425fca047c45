"""Seeding, weighting and describing any scikit-learn estimator."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from inspect import Parameter, signature
from typing import Any, TypeVar

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

Estimator = TypeVar("Estimator", bound=BaseEstimator)

# CatBoost, LightGBM and XGBoost take these in place of random_state.
_SEED_ALIASES = ("random_seed", "seed")
# Parameters that may be dicts keyed by label, in scikit-learn, the boosters and imbalanced-learn.
_BY_LABEL = ("class_weight", "class_weights", "sampling_strategy")


def clone_model(model: Any) -> Any:
    """`clone`, also of a model that copies its parameters, as CatBoost does with a list."""
    try:
        return clone(model, safe=False)
    except RuntimeError:
        if isinstance(model, Mapping):
            return {key: clone_model(value) for key, value in model.items()}
        if isinstance(model, list | tuple):
            return type(model)(map(clone_model, model))
        return type(model)(**clone_model(model.get_params(deep=False)))


def clone_with(estimator: Estimator, /, **given: Any) -> Estimator:
    """A clone that has the given parameters as they are, for use in `__sklearn_clone__`."""
    bare = object.__new__(type(estimator))
    vars(bare).update(vars(estimator) | dict.fromkeys(given))
    copied = BaseEstimator.__sklearn_clone__(bare)
    vars(copied).update(given)
    return copied


def peel(model: Any) -> tuple[list[Any], Any]:
    """The transformers and the classifier inside pipelines, searches and frozen wrappers."""
    if isinstance(model, FrozenEstimator):
        return peel(model.estimator)
    if hasattr(model, "best_estimator_"):
        return peel(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [], model
    later, last = peel(model[-1])
    # Leaves out "passthrough", and samplers, which act only while fitting.
    return [step for _, step in model.steps[:-1] if hasattr(step, "transform")] + later, last


def seeds_from(rng: np.random.RandomState) -> Iterator[int]:
    while True:
        yield int(rng.randint(2**31 - 1))


def set_seeds(estimator: Any, seeds: Iterator[int], only_unset: bool = True) -> Any:
    """Set the estimator's seeds in place, nested ones included."""
    if chosen := {
        name: next(seeds)
        for name, value in sorted(seed_parameters(estimator).items())
        if value is None or not only_unset
    }:
        estimator.set_params(**chosen)
    return estimator


def seed_parameters(estimator: Any) -> dict[str, Any]:
    """The value of each parameter that is a seed, by the name that `set_params` takes."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    models = {f"{name}__": part for name, part in parameters.items() if hasattr(part, "get_params")}
    seeds = {}
    for prefix, model in ({"": estimator} | models).items():
        aliases = [name for name in _SEED_ALIASES if isinstance(parameters.get(prefix + name), int)]
        if aliases or f"{prefix}random_state" in parameters or _hides_its_seed(model):
            name = prefix + (aliases[0] if aliases else "random_state")
            seeds[name] = parameters.get(name)
    return seeds


def _hides_its_seed(model: Any) -> bool:
    """CatBoost's `get_params` lists only the parameters that were set."""
    settable = hasattr(model, "set_params") and not isinstance(model, BaseEstimator | type)
    return settable and "random_state" in signature(type(model)).parameters


def tables_by_label(estimator: Any) -> dict[str, dict[Any, Any]]:
    """The parameters, nested ones included, that are dicts keyed by label."""
    return {
        name: value
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] in _BY_LABEL and isinstance(value, dict)
    }


def is_pairwise(estimator: Any) -> bool:
    """Whether X is a precomputed kernel or distance, with a column for each training row."""
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def check_square(X: Any) -> None:
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"A precomputed kernel or distance must be square; X has shape {shape}.")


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
    """`tags`, accepting the kinds of X that the parts say that they accept."""
    parts = list(parts)
    if parts and all(hasattr(part, "__sklearn_tags__") for part in parts):
        inputs = [get_tags(part).input_tags for part in parts]
        tags.input_tags.sparse = all(accepts.sparse for accepts in inputs)
        tags.input_tags.allow_nan = all(accepts.allow_nan for accepts in inputs)
        tags.input_tags.pairwise = any(accepts.pairwise for accepts in inputs)
    return tags
