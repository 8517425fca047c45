"""The members of models that were fitted elsewhere."""

from collections.abc import Iterator, Mapping, ValuesView
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from pyeoc.pools.members import Member, name_estimators


@dataclass(frozen=True, eq=False)
class Unpacked:
    """`transformers` run before every member. `parent` is the ensemble that held them, if any."""

    members: list[Member]
    transformers: list[Any]
    parent: Any = None


def unpack_models(models: Any) -> Unpacked:
    if isinstance(models, Iterator | ValuesView):
        models = list(models)
    if isinstance(models, Mapping | list | tuple | np.ndarray):
        named = name_estimators(models).items()
        return Unpacked([Member(name, model, _labels_of(name, model)) for name, model in named], [])
    transformers, ensemble = peel(models)
    return Unpacked(_members_of(ensemble), transformers, ensemble)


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


def drawn_rows(unpacked: Unpacked, n_members: int) -> dict[str, NDArray[np.intp]]:
    """The distinct training rows of the first members, by name, where members draw rows."""
    if not hasattr(type(unpacked.parent), "estimators_samples_"):
        return {}
    # A forest draws every tree's rows anew when asked.
    few = copy(unpacked.parent)
    few.estimators_ = few.estimators_[:n_members]
    pairs = zip(unpacked.members[:n_members], few.estimators_samples_, strict=False)
    return {member.name: np.flatnonzero(np.bincount(rows)) for member, rows in pairs}


def _labels_of(name: str, model: Any) -> NDArray[Any]:
    labels = getattr(model, "classes_", None)
    if labels is None:
        raise ValueError(f"{name} has no classes_, so it is not a fitted classifier.")
    if np.ndim(labels[0]) != 0:
        raise ValueError(f"{name} has several outputs; a pool predicts one label.")
    return np.asarray(labels)


def _members_of(ensemble: Any) -> list[Member]:
    kind = type(ensemble).__name__
    classes = _labels_of(kind, ensemble)
    estimators = getattr(ensemble, "estimators_", None)
    # The parts of one-vs-rest and its kin, and of gradient boosting, do not predict the classes.
    votes_on_classes = hasattr(ensemble, "estimator_") or hasattr(ensemble, "named_estimators_")
    if not (isinstance(estimators, list) and votes_on_classes):
        raise ValueError(
            f"{kind} is not an ensemble of classifiers, as bagging, forests and AdaBoost are. To "
            "use it as one member, put it in a list."
        )
    named = getattr(ensemble, "named_estimators_", None)
    members = name_estimators(
        {k: v for k, v in named.items() if v != "drop"} if named else estimators
    )
    features = getattr(ensemble, "estimators_features_", [None] * len(members))
    own = {name: _labels_of(name, estimator) for name, estimator in members.items()}
    if _are_indices(ensemble, list(own.values()), classes):
        own = {name: classes[indices.astype(np.intp)] for name, indices in own.items()}
    return [
        Member(name, estimator, own[name], columns)
        for (name, estimator), columns in zip(members.items(), features, strict=True)
    ]


def _are_indices(ensemble: Any, members_classes: list[NDArray[Any]], classes: NDArray[Any]) -> bool:
    """Most ensembles train their members on class indices. Boosting keeps the labels."""
    if hasattr(ensemble, "estimator_weights_") or getattr(ensemble, "cv", None) == "prefit":
        return False
    indices = set(range(len(classes)))
    return all(set(own.tolist()) <= indices for own in members_classes)
