"""The members' outputs on each part of the split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyeoc import diversity
from pyeoc._types import Floats
from pyeoc.outputs import Kind, LabelledOutputs, encode_outputs, encode_target
from pyeoc.pools.base import Pool
from pyeoc.splitting import Dependence
from pyeoc.study.measurement import Answers
from pyeoc.study.split import Split, interval_groups


@dataclass(frozen=True)
class Parts:
    """`holdout` is the training rows, with outputs from members that did not see them.

    Neither a search nor a rule learns from it, so it can choose among them. `member_weight` has
    the weights that a fitted model, such as AdaBoost, gave its members.
    """

    holdout: LabelledOutputs
    search: LabelledOutputs
    validation: LabelledOutputs
    test: LabelledOutputs
    member_weight: Floats | None = None
    single_accuracy: float | None = None


def parts_of_pool(
    pool: Pool,
    X: Any,
    y: NDArray[Any],
    weights: Floats | None,
    dependence: Dependence,
    split: Split,
    kind: Kind,
    classes: ArrayLike | None,
) -> Parts:
    """Fits `pool` on the training rows."""
    features, labels = split.take(X), split.take(y)
    by_part, groups, units = (
        [None] * len(split) if values is None else split.take(values)
        for values in (weights, dependence.groups, interval_groups(dependence))
    )
    single = pool.single_learner()
    outputs = [pool.fit_outputs(features[0], labels[0], kind, groups[0], by_part[0])]
    outputs += [pool.outputs(rows, kind) for rows in features[1:]]
    known = pool.classes_.tolist()
    unseen = sorted(set(pd.unique(y).tolist()) - set(known))
    classes = encode_target(y[:1], known + unseen if classes is None else classes)[1]
    holdout, search, validation, test = (
        LabelledOutputs(*encode_outputs(part, truth, classes), *columns)
        for part, truth, *columns in zip(outputs, labels, by_part, units, strict=True)
    )
    parts = Parts(holdout, search, validation, test, pool.member_weight_)
    if single is None:
        return parts
    predicted = single.fit(features[0], labels[0], sample_weight=by_part[0]).predict(features[3])
    hits = predicted == labels[3]
    return replace(parts, single_accuracy=float(np.average(hits, weights=test.weights)))


def majority_answers(parts: Parts) -> Answers:
    """For every test row, the classes' shares of the training rows, and the most frequent class."""
    training, n_rows = parts.holdout, len(parts.test.target)
    totals = np.bincount(training.target, training.weights, training.outputs.n_classes)
    return Answers(np.tile(totals / totals.sum(), (n_rows, 1)), np.full(n_rows, totals.argmax()))


def baselines(parts: Parts) -> dict[str, float]:
    """Test accuracies. The best member is chosen on the search rows."""
    on_search, on_test = (
        np.average(part.outputs.votes == part.target[:, None], axis=0, weights=part.weights)
        for part in (parts.search, parts.test)
    )
    single, test = parts.single_accuracy, parts.test
    majority_hits = majority_answers(parts).codes == test.target
    return {
        "majority": float(np.average(majority_hits, weights=test.weights)),
        **({} if single is None else {"single_classifier": single}),
        "mean_member": float(on_test.mean()),
        "best_member": float(on_test[on_search.argmax()]),
        "oracle": diversity.oracle(test.outputs, test.labels, sample_weight=test.weights),
    }
