"""A fitted ensemble in words."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyeoc.ensemble.choice import Choice
from pyeoc.ensemble.estimates import Estimates

_SHOWN = 8
_ALWAYS_REPORTED = ("accuracy", "balanced_accuracy", "roc_auc", "log_loss")


def describe(model: Any) -> str:
    """From the public attributes of a fitted `EnsembleClassifier`."""
    weights = dict(zip(model.member_names_, model.weights_, strict=True))
    rule = type(model.fusion_).__name__
    lines = [f"Kept {model.support_.sum()} of {len(weights)} members, fused by {rule}."]
    if model.choice_ is not None:
        lines += _estimates(model.choice_, model.estimates_)
    if model.thresholds_ is not None:
        lines.append(_thresholds(model.classes_, model.thresholds_))
    lines += model.notes_
    if np.ptp(model.weights_):
        lines.append(f"Heaviest members: {_largest(weights)}.")
    if hasattr(model, "feature_importances_"):
        shares = model.feature_importances_
        names = getattr(model, "feature_names_in_", [f"x{i}" for i in range(len(shares))])
        lines.append(
            f"Features that count most: {_largest(dict(zip(names, shares, strict=True)))}."
        )
    return "\n".join(lines)


def _estimates(choice: Choice, estimates: Estimates | None) -> Iterator[str]:
    if len(choice.trials) != 1:
        yield choice.reason
    if choice.n_rows:
        yield (
            f"Estimated accuracy: {choice.accuracy:.1%} ± {_percent(choice.standard_error)} "
            f"(standard error, {choice.n_rows:,} rows)."
        )
    if estimates is None:
        return
    scores = estimates.scores
    yield f"Majority baseline: {estimates.baseline:.1%}, by always predicting the commonest class."
    chosen = "" if choice.scoring in _ALWAYS_REPORTED else f", {choice.scoring} {choice.score:.4g}"
    yield (
        f"Estimated balanced accuracy {scores['balanced_accuracy']:.1%}, ROC AUC "
        f"{scores['roc_auc']:.3f}, log loss {scores['log_loss']:.3f}{chosen}."
    )
    yield (
        f"By {choice.scoring}, the ensemble scores {choice.score:.4g} and its best member, "
        f"{choice.best_member}, {choice.best_member_score:.4g}."
    )


def _percent(error: float) -> str:
    """With enough decimals not to read as zero."""
    return f"{error:.{max(1, int(np.ceil(-np.log10(max(error, 1e-9)))) - 2)}%}"


def _thresholds(classes: Any, thresholds: Any) -> str:
    if len(classes) == 2:
        return f"Predicts {classes[1]} above a probability of {thresholds[1]:.3g}."
    pairs = ", ".join(f"{c} {value:.3g}" for c, value in zip(classes, thresholds, strict=True))
    return f"Predicts the class with the highest ratio of probability to threshold: {pairs}."


def _largest(shares: dict[str, float]) -> str:
    ranked = Counter(shares).most_common(_SHOWN)
    return ", ".join(f"{name} {share:.1%}" for name, share in ranked if share >= 5e-4) or "none"
