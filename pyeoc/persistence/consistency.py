"""Whether a fitted estimator's attributes agree with each other.

The core's constructors check their own arrays. On top of that, an estimator must have attributes
of matching shapes, and must answer a made-up row soundly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.outputs.labels import check_classes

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
            if kind == "ECOCClassifier":
                _check_output_code(estimator)
            if may_predict:
                _try_out(estimator)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise ValueError(f"its {kind} is inconsistent ({error}).") from error


def _require(condition: Any, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _check_shapes(estimator: Any) -> None:
    state = vars(estimator)
    if "classes_" in state:
        _require(isinstance(state["classes_"], np.ndarray), "classes_ is not an array")
        check_classes(state["classes_"])
    if "feature_names_in_" in state:
        names = state["feature_names_in_"]
        _require(names.shape == (estimator.n_features_in_,), "feature_names_in_ has another length")
        _require(all(isinstance(name, str) for name in names), "feature_names_in_ are not names")
    lengths = {
        name: len(state[name])
        for name in ("member_names_", "members_", "support_", "weights_")
        if name in state
    }
    _require(len(set(lengths.values())) <= 1, f"members are counted differently: {lengths}")
    if "support_" in state:
        support = state["support_"]
        _require(support.dtype == bool and support.ndim == 1, "support_ is not a mask")
        _require(support.any(), "support_ keeps no member")
    if "weights_" in state and "support_" in state:
        weights = state["weights_"]
        _require(np.array_equal(weights > 0, support), "weights_ and support_ disagree")
        _require_distributions(weights[None], 1, len(support))


def _check_output_code(classifier: Any) -> None:
    n_classes, n_columns = classifier.code_.shape
    _require(len(classifier.classes_) == n_classes, "the code's rows are not its classes")
    _require(len(classifier.estimators_) == n_columns, "the code's columns are not its estimators")
    _require_distributions(classifier.decoder_.predict_proba(np.ones((n_columns, 1))), 1, n_classes)


def _try_out(estimator: Any) -> None:
    rows = _made_up_rows(estimator)
    if hasattr(estimator, "transform"):
        estimator.transform(rows)
        return
    n_classes = len(estimator.classes_)
    _require_distributions(estimator.predict_proba(rows), len(rows), n_classes)
    _require(estimator.predict(rows).shape == (len(rows),), "predict gives another shape")
    if hasattr(estimator, "subset"):
        shape = (len(rows), len(estimator.member_names_))
        _require(estimator.predict_members(rows).shape == shape, "members are miscounted")


def _made_up_rows(estimator: Any) -> Any:
    width = estimator.n_features_in_
    first_stage = getattr(estimator, "pool_", estimator)
    reads_outputs = hasattr(first_stage, "input_kind") or hasattr(first_stage, "fitted_kind_")
    n_classes = len(estimator.classes_) if reads_outputs else 1
    _require(0 < width * n_classes <= _MOST_TRIAL_VALUES, "n_features_in_ is out of range")
    if reads_outputs:
        # One row on which the members agree, and one on which they differ.
        codes = np.outer([0, 1], np.arange(width)) % n_classes
        return (codes[:, :, None] == np.arange(n_classes)).astype(np.float64)
    rows = np.zeros((1, width))
    if not hasattr(estimator, "feature_names_in_"):
        return rows
    import pandas as pd

    return pd.DataFrame(rows, columns=estimator.feature_names_in_)


def _require_distributions(values: NDArray[Any], n_rows: int, width: int) -> None:
    _require(values.shape == (n_rows, width), f"it gives shape {values.shape}, not {n_rows, width}")
    _require((values >= 0).all() and np.allclose(values.sum(axis=1), 1), "shares do not sum to 1")
