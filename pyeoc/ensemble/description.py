"""A fitted ensemble in words."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pyeoc.ensemble.classifier import EnsembleClassifier

_SHOWN = 8


def describe(model: "EnsembleClassifier") -> str:
    weights = dict(zip(model.member_names_, model.weights_, strict=True))
    lines = [
        f"Kept {model.support_.sum()} of {len(weights)} members, "
        f"fused by {type(model.fusion_).__name__}."
    ]
    if (choice := model.choice_) is not None:
        lines.append(choice.reason)
        if choice.n_rows:
            lines.append(
                f"Estimated accuracy: {choice.accuracy:.1%} ± {choice.standard_error:.1%} "
                f"(standard error, {choice.n_rows:,} rows)."
            )
    lines.append(f"Heaviest members: {_largest(weights)}.")
    families: dict[str, float] = {}
    for name, weight in weights.items():
        family = name.partition("_")[0]
        families[family] = families.get(family, 0) + weight
    if 1 < len(families) < len(weights):
        lines.append(f"Weight by kind: {_largest(families)}.")
    if hasattr(model, "feature_importances_"):
        usage = model.feature_importances_
        names = getattr(
            model, "feature_names_in_", np.char.add("x", np.arange(len(usage)).astype(str))
        )
        lines.append(f"Features that count most: {_largest(dict(zip(names, usage, strict=True)))}.")
    return "\n".join(lines)


def _largest(shares: dict[str, float]) -> str:
    ranked = Counter(shares).most_common(_SHOWN)
    return ", ".join(f"{name} {share:.1%}" for name, share in ranked if share > 0) or "none"
