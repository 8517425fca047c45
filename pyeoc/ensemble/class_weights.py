"""Class weights, as factors on the final probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_weights
from pyeoc._types import Floats, Integers
from pyeoc.outputs import encode_known

# A few votes that all agree do not rule the other classes out, however heavy those are.
_NEVER = 1e-6


def class_factors(
    class_weight: Any, classes: NDArray[Any], target: Integers, weights: Floats | None
) -> Floats | None:
    if class_weight is None:
        return None
    if isinstance(class_weight, str) and class_weight == "balanced":
        sizes = np.bincount(target, weights, len(classes))
        return sizes.sum() / np.count_nonzero(sizes) / np.where(sizes > 0, sizes, sizes.sum())
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f'class_weight must be None, "balanced" or a dict by label; got {class_weight!r}.'
        )
    factors = np.ones(len(classes))
    if class_weight:
        labels = np.array(list(class_weight), dtype=object)
        factors[encode_known(labels, classes, "class_weight")] = list(class_weight.values())
    return check_weights("class_weight", factors, len(classes))


def reweighted(proba: Floats, factors: Floats | None) -> Floats:
    """By Bayes' rule, this is what a calibrated model would learn from rows of these weights."""
    if factors is None:
        return proba
    scaled = np.where(proba > 0, proba, _NEVER) * factors
    return scaled / scaled.sum(axis=1, keepdims=True)
