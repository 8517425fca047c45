"""Signs that a fit was given something other than what the user meant."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyeoc.ensemble.training_rows import TrainingRows

_OF_POSITIVE_CLASS = ("f1", "average_precision")
_MAX_POSITIVE_FRACTION = 0.75
_MIN_ROWS = 200
_MIN_USUAL_ERROR = 0.1
_MAX_REVERSED_AREA = 0.3


def about_scoring(scoring: Any, rows: TrainingRows) -> Iterator[str]:
    """Among words, the positive class is an accident of the alphabet."""
    labels = rows.classes.tolist()
    if scoring not in _OF_POSITIVE_CLASS or len(labels) != 2 or rows.classes_given:
        return
    fraction = np.average(rows.target, weights=rows.weights)
    if isinstance(labels[1], str) and fraction > _MAX_POSITIVE_FRACTION:
        yield (
            f"{scoring} scores the second class, {labels[1]!r}, which {fraction:.0%} of the rows "
            f"have. To score {labels[0]!r}, pass classes={labels[::-1]}."
        )


def about_predictions(members: list[dict[str, Any]], n_rows: int) -> Iterator[str]:
    """From the leaderboard of members whose outputs were made elsewhere."""
    if n_rows < _MIN_ROWS:
        return
    usual = np.median([member["accuracy"] for member in members])
    for member in members:
        name = member["best_member"]
        if member["accuracy"] == 1 and 1 - usual >= _MIN_USUAL_ERROR:
            yield (
                f"{name} is right on every row, and the median member on {usual:.0%}. If it was "
                "trained on these rows, the blend and its estimates are wrong: pass its "
                "out-of-fold predictions."
            )
        elif member["roc_auc"] < _MAX_REVERSED_AREA:
            yield (
                f"{name} is far worse than guessing, with ROC AUC {member['roc_auc']:.2f}. Its "
                "probabilities may be those of the wrong class."
            )
