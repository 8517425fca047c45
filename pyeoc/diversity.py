"""How differently an ensemble's members err: the ten measures of Kuncheva and Whitaker (2003).

Every function takes the same data:

X : the members' votes, of shape (samples, members), or their probabilities, of which the most
    probable class is the vote. An array, a DataFrame, or a dict from member name to outputs.
y : the true labels.
sample_weight : one non-negative weight for each sample, optional.
classes : all the labels, in the order of the probabilities' class axis, optional.
"""

from typing import Any

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc.outputs.labelled import encode_labelled

__all__ = ["MEASURES", "compound", "oracle", "pairwise", "score", "summary"]

MEASURES: tuple[str, ...] = _core.MEASURES


def pairwise(
    X: Any,
    y: ArrayLike,
    measure: str = "q",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> Any:
    """The measure of every two members, of shape (members, members).

    It is a DataFrame if the members have names, and otherwise an array. The diagonal pairs each
    member with itself.
    """
    check_choice("measure", measure, MEASURES)
    rows = encode_labelled(X, y, sample_weight, classes)
    matrix = _core.pairwise_diversity(rows.outputs.votes, rows.truth, measure)
    if rows.outputs.names is None:
        return matrix
    import pandas as pd

    names = pd.Index(rows.outputs.names)
    return pd.DataFrame(matrix, index=names, columns=names, copy=False)


def score(
    X: Any,
    y: ArrayLike,
    measure: str = "q",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The measure of the whole ensemble."""
    check_choice("measure", measure, MEASURES)
    rows = encode_labelled(X, y, sample_weight, classes)
    return _core.ensemble_diversity(rows.outputs.votes, rows.truth, measure)


def compound(
    X: Any,
    y: ArrayLike,
    measure: str = "correlation",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The compound diversity function of Ko, Sabourin and Britto (2006). Lower is better.

    It joins the members' error rates with their pairwise similarity under the measure.
    """
    check_choice("measure", measure, MEASURES)
    rows = encode_labelled(X, y, sample_weight, classes)
    return _core.compound_diversity(rows.outputs.votes, rows.truth, measure)


def oracle(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The share of the samples that at least one member gets right."""
    rows = encode_labelled(X, y, sample_weight, classes)
    return _core.oracle_accuracy(rows.outputs.votes, rows.truth)


def summary(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> dict[str, Any]:
    """A dict of the ten measures by name, and of:

    oracle : as from `oracle`.
    member_accuracy : a dict from each member's name to its accuracy.
    duplicates : lists of the names of members that cast the same vote on every sample.
    """
    rows = encode_labelled(X, y, sample_weight, classes)
    measures, best_possible, accuracies, originals = _core.summarize_diversity(
        rows.outputs.votes, rows.truth
    )
    names = rows.outputs.member_names
    groups: dict[int, list[str]] = {}
    for name, original in zip(names, originals, strict=True):
        groups.setdefault(original, []).append(name)
    return {
        **dict(zip(MEASURES, measures, strict=True)),
        "oracle": best_possible,
        "member_accuracy": dict(zip(names, accuracies, strict=True)),
        "duplicates": [group for group in groups.values() if len(group) > 1],
    }
