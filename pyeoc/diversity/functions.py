"""The public functions, which encode a user's outputs and measure them."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc.diversity.measures import NAMED_MEASURES
from pyeoc.diversity.user_measure import MeasureLike, as_measure
from pyeoc.outputs.labelled import encode_labelled


def pairwise(
    X: Any,
    y: ArrayLike,
    measure: MeasureLike = "q",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> Any:
    """The diversity of every two members.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes, of shape (samples, members), or their probabilities, of shape (samples,
        members, classes). A dict maps each member's name to its outputs. Given probabilities, a
        member votes for its most probable class.
    y : array-like of shape (samples,)
        The true labels, written as the votes are.
    measure : str, callable or Measure, default="q"
        A name in `MEASURES`, or a function of your own as `Measure` describes.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights. A whole number acts as that many copies of the row.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    ndarray or DataFrame of shape (members, members)
        A DataFrame if the members have names. The diagonal pairs each member with itself.

    References
    ----------
    L. I. Kuncheva and C. J. Whitaker (2003). Measures of diversity in classifier ensembles and
    their relationship with the ensemble accuracy. Machine Learning 51, 181-207.

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> diversity.pairwise(votes, y, "disagreement")[0].tolist()
    [0.0, 0.25, 0.5]
    """
    rows = encode_labelled(X, y, sample_weight, classes)
    matrix = as_measure(measure).pairwise(rows)
    if rows.outputs.names is None:
        return matrix
    import pandas as pd

    names = pd.Index(rows.outputs.names)
    return pd.DataFrame(matrix, index=names, columns=names, copy=False)


def score(
    X: Any,
    y: ArrayLike,
    measure: MeasureLike = "q",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The diversity of the whole ensemble, which needs at least two members.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes, of shape (samples, members), or their probabilities, of shape (samples,
        members, classes). A dict maps each member's name to its outputs. Given probabilities, a
        member votes for its most probable class.
    y : array-like of shape (samples,)
        The true labels, written as the votes are.
    measure : str, callable or Measure, default="q"
        A name in `MEASURES`, or a function of your own as `Measure` describes.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights. A whole number acts as that many copies of the row.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    float
        For a measure of pairs, its mean over all the pairs.

    References
    ----------
    L. I. Kuncheva and C. J. Whitaker (2003). Measures of diversity in classifier ensembles and
    their relationship with the ensemble accuracy. Machine Learning 51, 181-207.

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> diversity.score(votes, y, "disagreement")
    0.5
    """
    return as_measure(measure).score(encode_labelled(X, y, sample_weight, classes))


def compound(
    X: Any,
    y: ArrayLike,
    measure: MeasureLike = "correlation",
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The compound diversity function, which joins accuracy and diversity in one number.

    For L members, it is L / (L - 1) times the geometric mean of their error rates times the
    geometric mean of their pairs' similarities under the measure.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes, of shape (samples, members), or their probabilities, of shape (samples,
        members, classes). A dict maps each member's name to its outputs. Given probabilities, a
        member votes for its most probable class.
    y : array-like of shape (samples,)
        The true labels, written as the votes are.
    measure : str, callable or Measure, default="correlation"
        A name in `MEASURES`, or a function of your own as `Measure` describes.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights. A whole number acts as that many copies of the row.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    float
        Lower is better.

    References
    ----------
    A. H. R. Ko, R. Sabourin and A. de Souza Britto Jr. (2006). Combining diversity and
    classification accuracy for ensemble selection in random subspaces. IJCNN.

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> round(diversity.compound(votes, y, "disagreement"), 3)
    0.31
    """
    return as_measure(measure).compound(encode_labelled(X, y, sample_weight, classes))


def oracle(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The fraction of the samples that at least one member gets right.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes, of shape (samples, members), or their probabilities, of shape (samples,
        members, classes). A dict maps each member's name to its outputs. Given probabilities, a
        member votes for its most probable class.
    y : array-like of shape (samples,)
        The true labels, written as the votes are.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights. A whole number acts as that many copies of the row.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    float
        No rule that picks one of the members' votes can be more accurate.

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> diversity.oracle(votes, y)
    0.75
    """
    rows = encode_labelled(X, y, sample_weight, classes)
    return _core.oracle_accuracy(rows.outputs.votes, rows.truth)


def summary(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> dict[str, Any]:
    """Every built-in measure of the ensemble, with its members' accuracies and duplicates.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes, of shape (samples, members), or their probabilities, of shape (samples,
        members, classes). A dict maps each member's name to its outputs. Given probabilities, a
        member votes for its most probable class.
    y : array-like of shape (samples,)
        The true labels, written as the votes are.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights. A whole number acts as that many copies of the row.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    dict
        The value of each name in `MEASURES`, and of "oracle". "member_accuracy" is a dict from each
        member's name to its accuracy, and "duplicates" lists the groups of members that cast the
        same vote on every sample. Members without names are called member_0, member_1 and so on.

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> found = diversity.summary(votes, y)
    >>> found["double_fault"], found["member_accuracy"]["member_0"], found["duplicates"]
    (0.25, 0.75, [])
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
        **dict(zip(_core.MEASURES, measures, strict=True)),
        "kappa": NAMED_MEASURES["kappa"].score(rows),
        "oracle": best_possible,
        "member_accuracy": dict(zip(names, accuracies, strict=True)),
        "duplicates": [group for group in groups.values() if len(group) > 1],
    }
