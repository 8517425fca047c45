"""The members of models that were fitted elsewhere."""

from collections.abc import Iterator, Mapping, ValuesView
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc._estimators import peel
from pyeoc.outputs.labels import show_labels, sorted_classes
from pyeoc.pools.members import Member, name_estimators


def unpack_models(models: Any, classes: NDArray[Any] | None) -> tuple[list[Member], list[Any], Any]:
    """The members, the transformers that run before all of them, and their ensemble or None."""
    if isinstance(models, Iterator | ValuesView):
        models = list(models)
    if isinstance(models, Mapping | list | tuple | np.ndarray):
        named = name_estimators(models).items()
        members = [Member(name, model, _labels_of(name, model)) for name, model in named]
        return _with_common_labels(members, classes), [], None
    transformers, ensemble = peel(models)
    return _members_of(ensemble), transformers, ensemble


def cut_down(ensemble: Any, estimators: list[Any]) -> Any:
    """A shallow copy of a forest or bagging model that has only these of its estimators."""
    few = copy(ensemble)
    few.estimators_, few.n_estimators, few.n_jobs = estimators, len(estimators), None
    return few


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
    if getattr(ensemble, "is_categorical_", None) is not None:
        # Only the forest can encode its categories, so each tree stays inside a copy of it.
        return [Member(name, cut_down(ensemble, [tree]), classes) for name, tree in members.items()]
    own = {name: _labels_of(name, estimator) for name, estimator in members.items()}
    if _are_indices(ensemble, list(own.values()), classes):
        own = {name: classes[indices.astype(np.intp)] for name, indices in own.items()}
    features = getattr(ensemble, "estimators_features_", [None] * len(members))
    weights = _member_weights(ensemble, len(members)).tolist()
    # AdaBoost and hard voting count their members' labels, and ignore their probabilities.
    votes_only = hasattr(ensemble, "estimator_weights_") or getattr(ensemble, "voting", 0) == "hard"
    return [
        Member(name, estimator, own[name], features[i], weights[i], votes_only)
        for i, (name, estimator) in enumerate(members.items())
    ]


def _member_weights(ensemble: Any, n_members: int) -> NDArray[np.float64]:
    """The ensemble's own weights with a mean of 1, so that they suit a union with other pools."""
    if hasattr(ensemble, "estimator_weights_"):
        weights = np.asarray(ensemble.estimator_weights_[:n_members], dtype=np.float64)
    elif getattr(ensemble, "weights", None) is not None:
        pairs = zip(ensemble.estimators, ensemble.weights, strict=True)
        weights = np.array([weight for (_, part), weight in pairs if part != "drop"], np.float64)
    else:
        return np.ones(n_members)
    if not (weights.min() >= 0 and 0 < weights.mean() < np.inf):
        raise ValueError(f"Members' weights must be positive or zero; got {show_labels(weights)}.")
    return weights / weights.mean()


def _are_indices(ensemble: Any, members_classes: list[NDArray[Any]], classes: NDArray[Any]) -> bool:
    """Most ensembles train their members on class indices. Boosting keeps the labels."""
    if hasattr(ensemble, "estimator_weights_") or getattr(ensemble, "cv", None) == "prefit":
        return False
    indices = set(range(len(classes)))
    return all(set(own.tolist()) <= indices for own in members_classes)


def _with_common_labels(members: list[Member], classes: NDArray[Any] | None) -> list[Member]:
    """Translates the class indices that a forest's trees predict into the others' labels.

    Where 0, 1, ... may be indices but that is not certain, the list is refused.
    """
    counting = [m for m in members if m.labels.tolist() == list(range(len(m.labels)))]
    n_indices = max((len(member.labels) for member in counting), default=0)
    others = [m.labels for m in members if m not in counting] if classes is None else [classes]
    labels = {label for own in others for label in own.tolist()}
    indices = set(range(n_indices))
    if not counting or labels <= indices or indices <= labels:
        return members
    # A forest gives its trees the indices as floats, whatever the type of its own labels.
    from_forest = all(is_numeric_tree(m.estimator) and m.labels.dtype.kind == "f" for m in counting)
    certain = from_forest and (classes is not None or any(own.dtype.kind != "f" for own in others))
    if certain and all(len(member.labels) == len(labels) for member in counting):
        ordered = sorted_classes(list(labels), others[0].dtype)
        return [replace(m, labels=ordered) if m in counting else m for m in members]
    if certain or len(labels) == n_indices:
        raise ValueError(
            f"Member {counting[0].name} predicts {show_labels(counting[0].labels)}, which look "
            f"like class indices beside the labels {show_labels(sorted(labels, key=str))}. Pass a "
            "forest or bagging model whole, as in from_fitted(forest) + from_fitted([others]). If "
            "they are all real labels, list them in classes=."
        )
    return members
