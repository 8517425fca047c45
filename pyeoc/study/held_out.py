"""Whether a selection did better, on held-out rows, than choices that need no search."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import gen_batches

from pyeoc._checks import check_number, check_weights, draw_numpy_generator
from pyeoc._scores import majority_baseline
from pyeoc._types import Floats, Seed
from pyeoc.outputs import LabelledOutputs, Outputs, align_rows, member_mean
from pyeoc.outputs.labelled import encode_labelled, encode_more
from pyeoc.selection import GreedySelector, Selector
from pyeoc.selection.fingerprint import Fingerprint
from pyeoc.splitting.folds import make_folds
from pyeoc.splitting.groups import encode_groups
from pyeoc.study.contenders import Contender, Verdict
from pyeoc.study.measurement import Answers, measure

_N_FOLDS = 5
_N_RANDOM_SUBSETS = 15
_VALUES_PER_BATCH = 1 << 18


def verdict(
    selection: Selector | ArrayLike,
    X: Any,
    y: ArrayLike,
    *,
    X_fit: Any = None,
    y_fit: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    confidence: float = 0.95,
    classes: ArrayLike | None = None,
    random_state: Seed = 0,
) -> Verdict:
    """Compare a selection with the whole pool, the best members and a random subset.

    Votes are fused by the plurality and probabilities by their mean. A selector whose objective
    reads votes is judged on votes.

    Parameters
    ----------
    selection : fitted selector, or array-like of shape (n_members,)
        The selector, or a weight or boolean for each member.
    X : array-like, DataFrame or dict
        All the members' votes or probabilities, for rows that neither the members nor the
        selector have seen.
    y : array-like of shape (n_samples,)
        The true labels.
    X_fit, y_fit : like `X` and `y`, default=None
        The rows that the selector was fitted on. The best member and the best k are chosen on
        these. Without them, each fifth of `X` is classified by those chosen on the other four, and
        the size shown is the median.
    sample_weight : array-like of shape (n_samples,), default=None
        Each row's importance. Uneven weights make the intervals wider.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group, such as a patient's, count as one observation.
    confidence : float, default=0.95
        The level of the intervals and of the tests.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. A built-in selector supplies
        its own.
    random_state : int, RandomState, Generator or None, default=0
        Draws 15 random subsets of the selection's size. The one of median accuracy is shown.

    Returns
    -------
    verdict : Verdict
        The five contenders with their scores, and a conclusion.

    Raises
    ------
    ValueError
        If `X` repeats the selector's own rows or `X_fit`, whole or in good part.

    References
    ----------
    .. [1] T. G. Dietterich, "Approximate statistical tests for comparing supervised
       classification learning algorithms", Neural Computation 10(7), 1998.

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.selection import GreedySelector, verdict
    >>> rng = np.random.RandomState(0)
    >>> y = rng.randint(2, size=600)
    >>> votes = y[:, None] ^ (rng.rand(600, 20) < np.repeat([0.2, 0.5], [3, 17]))
    >>> selector = GreedySelector("vote_error").fit(votes[:300], y[:300])
    >>> verdict(selector, votes[300:], y[300:]).gained
    True
    """
    if not 0 < check_number("confidence", confidence, 0, 1) < 1:
        raise ValueError(f"confidence must be above 0 and below 1; got {confidence!r}.")
    if (X_fit is None) != (y_fit is None):
        raise ValueError("X_fit and y_fit go together.")
    _require_whole_pool(selection, X)
    X, y, sample_weight, groups = align_rows(X, y, sample_weight, groups)
    if hasattr(selection, "weights_") and hasattr(selection, "encode"):
        X, classes = selection.encode(X), None
    rows = encode_labelled(X, y, sample_weight, classes)
    rows.groups = None if groups is None else encode_groups(groups, len(rows.target))
    weights = _member_weights(selection, rows.outputs)
    known = None if X_fit is None else encode_more(rows.outputs, X_fit, y_fit)
    _refuse_seen_rows(selection, rows, known)
    if rows.weights is not None:
        rows = rows.take(rows.weights > 0)
    if getattr(selection, "input_kind", None) == "votes":
        rows, known = _as_votes(rows), known and _as_votes(known)

    size, (best, top, k) = int(np.count_nonzero(weights)), _ranked_means(rows, known)
    random_subset = _random_subset(rows, size, random_state)
    rivals = {
        "selected": ("selection", size, member_mean(rows.outputs, weights)),
        "whole_pool": ("whole pool", len(weights), member_mean(rows.outputs)),
        "best_member": ("best member", 1, best),
        "best_k": ("best k", k, top),
        "random_subset": ("random subset", size, member_mean(rows.outputs, random_subset)),
    }
    answers = {key: Answers(proba, proba.argmax(axis=1)) for key, (_, _, proba) in rivals.items()}
    figures = {
        key: measure(rows, own, answers["selected"], own, confidence)
        for key, own in answers.items()
    }
    return Verdict(
        **{key: Contender(name, n, **figures[key]) for key, (name, n, _) in rivals.items()},
        n_samples=len(rows.target),
        confidence=confidence,
        majority_baseline=majority_baseline(rows.target, rows.weights),
    )


def _require_whole_pool(selection: Any, X: Any) -> None:
    if hasattr(selection, "selector_"):
        raise ValueError(
            "A verdict compares members' outputs: pass the classifier's weights_, and the outputs "
            "of the whole pool."
        )
    kept = getattr(selection, "support_", None)
    if kept is not None and not kept.all() and getattr(X, "shape", ())[1:2] == (kept.sum(),):
        raise ValueError(
            f"X has only the {kept.sum()} kept members, and a verdict needs all {len(kept)}. A "
            "classifier's pool_ drops the others, so fit the pool and the selector yourself."
        )


def _member_weights(selection: Any, outputs: Outputs) -> Floats:
    if hasattr(selection, "fit") and not hasattr(selection, "weights_"):
        raise ValueError(f"This {type(selection).__name__} is not fitted yet.")
    given = outputs.in_member_order("selection", getattr(selection, "weights_", selection))
    weights = check_weights("selection", given, outputs.n_members)
    if weights is None:
        raise ValueError("selection must be a fitted selector, or a weight for each member.")
    return weights


def _refuse_seen_rows(selection: Any, rows: LabelledOutputs, known: LabelledOutputs | None) -> None:
    if hasattr(selection, "has_seen") and selection.has_seen(rows):
        seen = "the rows that the selector was fitted on"
    elif known is not None and Fingerprint.of(known, known.outputs.kind).is_repeated_by(rows):
        seen = "the rows of X_fit"
    else:
        return
    raise ValueError(
        f"X repeats {seen}. A selection always looks good on the rows that chose it, so a verdict "
        "needs other rows."
    )


def _as_votes(rows: LabelledOutputs) -> LabelledOutputs:
    votes = Outputs(rows.outputs.votes, rows.outputs.classes)
    return LabelledOutputs(votes, rows.target, rows.weights, rows.groups)


def _random_subset(rows: LabelledOutputs, size: int, random_state: Seed) -> Floats:
    """Of several random subsets of this size, the one of median accuracy."""
    rng, n_members = draw_numpy_generator(random_state), rows.outputs.n_members
    orders = np.array([rng.permutation(n_members) for _ in range(_N_RANDOM_SUBSETS)])
    subsets = (orders < size).astype(np.float64)
    # All the subsets read a batch of rows while it is in the cache.
    batches = gen_batches(len(rows.target), 1 + _VALUES_PER_BATCH // rows.outputs.values[0].size)
    codes = np.hstack(
        [
            [member_mean(batch, subset, proba=False) for subset in subsets]
            for batch in map(rows.outputs.take_samples, batches)
        ]
    )
    accuracies = np.average(codes == rows.target, axis=1, weights=rows.weights)
    return subsets[np.argsort(accuracies, kind="stable")[len(subsets) // 2]]


def _rank(rows: LabelledOutputs) -> tuple[Floats, Floats]:
    """Weights that keep the best member, and the best k."""
    n_members = rows.outputs.n_members
    objective = "vote_error" if rows.outputs.kind == "votes" else "error"
    ranking = GreedySelector(objective, strategy="ranking", n_rounds=n_members)
    found = ranking.search(rows, None, progress=False)
    assert found.history is not None
    is_best = np.arange(n_members) == found.history["member"][0]
    return is_best.astype(np.float64), np.sign(found.weights)


def _ranked_means(
    rows: LabelledOutputs, known: LabelledOutputs | None
) -> tuple[Floats, Floats, int]:
    """The probabilities that the best member and the best k give these rows, and k."""
    if known is not None:
        best, top = _rank(known)
        return member_mean(rows.outputs, best), member_mean(rows.outputs, top), int(top.sum())
    n_samples = len(rows.target)
    if encode_groups(rows.groups, n_samples).max() == 0:
        raise ValueError("A verdict needs at least 2 held-out rows or groups, or X_fit and y_fit.")
    means, sizes = np.empty((2, n_samples, rows.outputs.n_classes)), []
    weights = np.ones(n_samples) if rows.weights is None else rows.weights
    for _, test in make_folds(_N_FOLDS, None, rows.target, rows.groups):
        # Giving the fold no weight spares a copy of the other rows.
        elsewhere = weights.copy()
        elsewhere[test] = 0
        best, top = _rank(replace(rows, weights=elsewhere))
        judged = rows.outputs.take_samples(test)
        means[:, test] = member_mean(judged, best), member_mean(judged, top)
        sizes.append(top.sum())
    return means[0], means[1], int(np.median(sizes))
