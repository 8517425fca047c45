"""Reading an `EnsembleClassifier` from a file of format 1."""

from typing import Any

import numpy as np

from pyeoc._types import Floats


def upgrade_classifier(state: dict[str, Any]) -> dict[str, Any]:
    if "pool_" not in state:
        return state
    added: dict[str, Any] = {"estimates_": None, "thresholds_": None, "class_weight_": None}
    # The file has no rows to permute, so it keeps the importances that it had when it was saved:
    # each member's weight, shared among the features that the member reads.
    usage = _pool_usage(state["pool_"], state["weights_"][state["support_"]])
    if usage is not None:
        added["feature_importances_"] = usage / (usage.sum() or 1)
    return added | {"notes_": []} | state


def _pool_usage(pool: Any, weights: Floats) -> Floats | None:
    if hasattr(pool, "positions_"):
        parts = list(map(_pool_usage, pool.parts_, [weights[own] for own in pool.positions_]))
        return None if any(part is None for part in parts) else np.sum(np.array(parts), axis=0)
    if hasattr(pool, "transformer_"):
        usage = _pool_usage(pool.pool_, weights)
        return None if usage is None else _view_usage(pool.transformer_, usage)
    if hasattr(pool, "gains_"):
        return (weights / np.maximum(pool.gains_.sum(axis=1), 1)) @ pool.gains_
    subspaces = getattr(pool, "estimators_features_", [None])
    if not hasattr(pool, "n_features_in_") or any(features is None for features in subspaces):
        return None
    shares = [np.full(len(own), w / len(own)) for own, w in zip(subspaces, weights, strict=True)]
    totals = np.bincount(np.concatenate(subspaces), np.concatenate(shares), pool.n_features_in_)
    return totals.astype(np.float64)


def _view_usage(view: Any, usage: Floats) -> Floats | None:
    if hasattr(view, "knots_"):
        return usage * (view.values_[:, -1] > view.values_[:, 0])
    if not hasattr(view, "center_"):
        return None
    if hasattr(view, "order_"):
        shares = usage[view.order_.argsort()] * view.weights_**2
    else:
        shares = (view.components_.astype(np.float64) ** 2 * usage).sum(axis=1)
    return shares * (usage.sum() / shares.sum()) if shares.any() else shares
