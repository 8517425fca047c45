"""The members' outputs on each part of the split."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from pyeoc import diversity
from pyeoc.outputs import Codes, Kind, Outputs, encode_outputs, encode_target
from pyeoc.pools.base import Pool
from pyeoc.pools.subspace_pool import SubspacePool
from pyeoc.study.split import Split


class Part(NamedTuple):
    """Outputs and truth with class codes for labels, which is all that scoring needs."""

    outputs: Outputs
    truth: Codes


@dataclass(frozen=True)
class Parts:
    """`holdout` is the training rows, with outputs from members that did not see them.

    Neither a search nor a rule learns from it, so it can choose among them.
    """

    holdout: Part
    search: Part
    validation: Part
    test: Part
    member_names: list[str]
    classes: NDArray[Any]
    single_accuracy: float | None = None


def parts_of_outputs(outputs: Outputs, truth: Codes, split: Split) -> Parts:
    holdout, search, validation, test = (
        _part(outputs.take_samples(rows), truth[rows]) for rows in split
    )
    return Parts(holdout, search, validation, test, outputs.member_names, outputs.classes)


def parts_of_pool(
    pool: Pool,
    X: Any,
    y: NDArray[Any],
    split: Split,
    kind: Kind,
    groups: ArrayLike | None,
    classes: ArrayLike | None,
) -> Parts:
    """Fits `pool` on the training rows."""
    features, labels = split.take(X), split.take(y)
    single = _single_classifier(pool)
    training_groups = None if groups is None else np.asarray(groups)[split.train]
    outputs = [pool.fit_outputs(features[0], labels[0], kind, training_groups)]
    outputs += [pool.outputs(rows, kind) for rows in features[1:]]
    known = pool.classes_.tolist()
    unseen = sorted(set(pd.unique(y).tolist()) - set(known))
    classes = encode_target(y[:1], known + unseen if classes is None else classes)[1]
    holdout, search, validation, test = (
        _part(*encode_outputs(part, truth, classes))
        for part, truth in zip(outputs, labels, strict=True)
    )
    accuracy = None
    if single is not None:
        predicted = single.fit(features[0], labels[0]).predict(features[3])
        accuracy = float(np.mean(predicted == labels[3]))
    return Parts(holdout, search, validation, test, list(pool.member_names_), classes, accuracy)


def _part(outputs: Outputs, truth: Codes) -> Part:
    return Part(Outputs(outputs.values, np.arange(outputs.n_classes, dtype=np.uint16)), truth)


def _single_classifier(pool: Pool) -> Any:
    """The pool's learner on all features and rows, or None if it has no one learner."""
    if isinstance(pool, SubspacePool):
        return clone(pool).set_params(n_estimators=1, max_features=1.0, subspaces=None)
    if hasattr(getattr(pool, "estimators", None), "fit"):
        return clone(pool).set_params(
            n_estimators=1, max_features=1.0, max_samples=1.0, bootstrap=False
        )
    return None


def baselines(parts: Parts) -> dict[str, float]:
    """Test accuracies. The best member is chosen on the search rows."""
    on_search, on_test = (
        (part.outputs.votes == part.truth[:, None]).mean(axis=0)
        for part in (parts.search, parts.test)
    )
    single = parts.single_accuracy
    return ({} if single is None else {"single_classifier": single}) | {
        "mean_member": float(on_test.mean()),
        "best_member": float(on_test[on_search.argmax()]),
        "oracle": diversity.oracle(*parts.test),
    }
