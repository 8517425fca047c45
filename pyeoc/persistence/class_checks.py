"""Checks for what a made-up row does not reach, mostly in wrappers of other libraries' models."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.outputs import encode_known


def require(condition: Any, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def require_distributions(values: NDArray[Any], n_rows: int, width: int) -> None:
    require(values.shape == (n_rows, width), f"it gives shape {values.shape}, not {n_rows, width}")
    require((values >= 0).all() and np.allclose(values.sum(axis=1), 1), "shares do not sum to 1")


def _require_classifier(estimator: Any, n_classes: int) -> None:
    fits = hasattr(estimator, "predict") and len(estimator.classes_) == n_classes
    require(fits, f"a {type(estimator).__name__} stands for a classifier of {n_classes} classes")


def require_indices(indices: Any, bound: float) -> None:
    whole = indices.ndim == 1 and indices.dtype.kind in "iu"
    require(whole and indices.min() >= 0 and indices.max() < bound, "an index is out of range")


def _check_output_code(classifier: Any) -> None:
    n_classes, n_columns = classifier.code_.shape
    require(len(classifier.classes_) == n_classes, "the code's rows are not its classes")
    require(len(classifier.estimators_) == n_columns, "the code's columns are not its estimators")
    require(isinstance(classifier.decoder_name_, str), "the decoder has no name")
    for estimator in classifier.estimators_:
        _require_classifier(estimator, 2)
    require_distributions(classifier.decoder_.predict_proba(np.ones((n_columns, 1))), 1, n_classes)


def _check_members(pool: Any) -> None:
    require([member.name for member in pool.members_] == pool.member_names_, "names disagree")
    require(pool.n_jobs is None or isinstance(pool.n_jobs, int), "n_jobs is not a count")
    # Transformers before the members may change the number of columns.
    transforms = getattr(pool, "transformers_", None)
    width = np.inf if transforms else getattr(pool, "n_features_in_", np.inf)
    for member in pool.members_:
        require(member.labels.ndim == 1, "a member's labels are not a list")
        encode_known(member.labels, pool.classes_, "A member")
        _require_classifier(member.estimator, len(member.labels))
        if member.features is not None:
            require_indices(member.features, width)


def _check_adopted(pool: Any) -> None:
    _check_members(pool)
    require(all(hasattr(step, "transform") for step in pool.transformers_), "a step is unusable")
    require(pool.member_columns_ is None or pool.member_columns_.ndim == 1, "columns are no list")
    require(pool.training_hashes_ is None or len(pool.training_hashes_), "X_train has no rows")
    for rows in pool.drawn_rows_.values():
        require_indices(rows, np.inf)


def _check_subspace_pool(pool: Any) -> None:
    require(pool.training_rows_.shape[1] == pool.n_features_in_, "its rows have another width")
    counts = {name: len(getattr(pool, name)) for name in pool._per_member}
    require(len(set(counts.values())) == 1, f"members are counted differently: {counts}")
    require(all(isinstance(name, str) for name in pool.member_names_), "members lack names")


def _check_parzen(pool: Any) -> None:
    _check_subspace_pool(pool)
    widths = pool.bandwidths_
    sound = widths.ndim == 1 and widths.dtype.kind == "f" and np.isfinite(widths).all()
    require(sound and widths.min() > 0, "bandwidths are not positive numbers")


def _check_stacking(rule: Any) -> None:
    combiner = rule.combiner_
    require(combiner.n_classes_ == len(rule.classes_), "classes are counted differently")
    require_indices(combiner.seen_, combiner.n_classes_)
    if combiner.estimator_ is not None:
        _require_classifier(combiner.estimator_, len(combiner.seen_))
        width = np.count_nonzero(rule.support_) * combiner.n_classes_
        require(getattr(combiner.estimator_, "n_features_in_", width) == width, "widths differ")


def _check_encoder(encoder: Any) -> None:
    shape = (encoder.categories_.count(None),)
    for values in (encoder.medians_, encoder.offsets_, encoder.ranges_):
        require(values.shape == shape and values.dtype.kind == "f", "numbers are miscounted")


CLASS_CHECKS: dict[str, Callable[[Any], None]] = {
    "ECOCClassifier": _check_output_code,
    "EstimatorPool": _check_members,
    "FittedPool": _check_adopted,
    "RandomSubspaceKNN": _check_subspace_pool,
    "RandomSubspaceParzen": _check_parzen,
    "RandomSubspaceQDC": _check_subspace_pool,
    "Stacking": _check_stacking,
    "TableEncoder": _check_encoder,
}
