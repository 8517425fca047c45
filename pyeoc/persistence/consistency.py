"""Whether a fitted estimator's attributes agree with each other.

The core's constructors check their own arrays. On top of that, an estimator must have attributes
of matching shapes, and must answer a made-up row soundly.
"""

from typing import Any

import numpy as np

from pyeoc.outputs.labels import check_classes
from pyeoc.persistence.class_checks import (
    CLASS_CHECKS,
    require,
    require_distributions,
    require_indices,
)

_MOST_TRIAL_VALUES = 1 << 24


def passes_checks(estimator: Any, may_predict: bool) -> bool:
    """False for an unfitted estimator, or one that refuses the made-up row; loading skips those."""
    try:
        check_consistency(estimator, may_predict)
    except Exception:
        return False
    return True


def check_consistency(estimator: Any, may_predict: bool) -> None:
    """Without `may_predict`, which keeps other libraries' code from running, only shapes count."""
    kind = type(estimator).__name__
    try:
        with np.errstate(all="ignore"):
            _check_shapes(estimator)
            if kind in CLASS_CHECKS:
                CLASS_CHECKS[kind](estimator)
            # A subspace pool's own check is complete, and a trial would build its searches.
            if may_predict and not hasattr(estimator, "training_rows_"):
                _try_out(estimator)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise ValueError(f"its {kind} is inconsistent ({error}).") from error


def _check_shapes(estimator: Any) -> None:
    state = vars(estimator)
    require("_native" in state or not hasattr(estimator, "_build_native"), "it is not fitted")
    if "classes_" in state:
        require(isinstance(state["classes_"], np.ndarray), "classes_ is not an array")
        check_classes(state["classes_"])
    if "feature_names_in_" in state:
        names = state["feature_names_in_"]
        require(names.shape == (estimator.n_features_in_,), "feature_names_in_ has another length")
        require(all(isinstance(name, str) for name in names), "feature_names_in_ are not names")
    lengths = {
        name: len(state[name])
        for name in ("member_names_", "members_", "support_", "weights_")
        if name in state
    }
    if hasattr(type(estimator), "input_kind"):
        lengths["n_features_in_"] = estimator.n_features_in_
    require(len(set(lengths.values())) <= 1, f"members are counted differently: {lengths}")
    if hasattr(type(estimator), "trainable") or "fitted_kind_" in state:
        require(estimator.fitted_kind_ in ("votes", "probabilities"), "its input is of no kind")
    if "fitted_kind_" in state and "columns_" in state:
        require_indices(state["columns_"], estimator.n_features_in_)
    if "support_" in state:
        support = state["support_"]
        require(support.dtype == bool and support.ndim == 1, "support_ is not a mask")
        require(support.any(), "support_ keeps no member")
    if "weights_" in state and "support_" in state:
        weights = state["weights_"]
        require(np.array_equal(weights > 0, support), "weights_ and support_ disagree")
        require_distributions(weights[None], 1, len(support))


def _try_out(estimator: Any) -> None:
    rows = _made_up_rows(estimator)
    if hasattr(estimator, "transform"):
        estimator.transform(rows)
        return
    n_classes = len(estimator.classes_)
    require_distributions(estimator.predict_proba(rows), len(rows), n_classes)
    if hasattr(estimator, "trainable"):
        require(estimator.predict(rows).shape == (len(rows),), "predict gives another shape")
    if hasattr(estimator, "subset"):
        shape = (len(rows), len(estimator.member_names_))
        require(estimator.predict_members(rows).shape == shape, "members are miscounted")


def _made_up_rows(estimator: Any) -> Any:
    width = estimator.n_features_in_
    first_stage = getattr(estimator, "pool_", estimator)
    reads_outputs = hasattr(first_stage, "input_kind") or hasattr(first_stage, "fitted_kind_")
    n_classes = len(estimator.classes_) if reads_outputs else 1
    require(0 < width * n_classes <= _MOST_TRIAL_VALUES, "n_features_in_ is out of range")
    if reads_outputs:
        # One row on which the members agree, and one on which they differ.
        codes = np.outer([0, 1], np.arange(width)) % n_classes
        return (codes[:, :, None] == np.arange(n_classes)).astype(np.float64)
    rows = np.zeros((1, width))
    if not hasattr(estimator, "feature_names_in_"):
        return rows
    import pandas as pd

    return pd.DataFrame(rows, columns=estimator.feature_names_in_)
