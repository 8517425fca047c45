"""Whether a selection did better, on held-out rows, than choices that need no search."""

from dataclasses import asdict, dataclass
from math import sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_number, check_weights
from pyeoc._intervals import wilson_interval
from pyeoc.fusion import FixedRule
from pyeoc.outputs import Outputs
from pyeoc.outputs.labelled import LabelledOutputs, encode_labelled, encode_more
from pyeoc.selection.base import Selector
from pyeoc.selection.greedy import GreedySelector

_N_FOLDS = 5


@dataclass(frozen=True)
class Contender:
    """One way to classify the held-out rows.

    `interval` is Wilson's, for the accuracy. `gain` is the selection's accuracy less this one's,
    `gain_interval` is Agresti and Min's for paired rows, and `p_value` is that of McNemar's exact
    two-sided test.
    """

    name: str
    n_members: int
    accuracy: float
    interval: tuple[float, float]
    gain: float
    gain_interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class Verdict:
    """Four contenders on the same rows. `print` gives their table and the conclusion."""

    selected: Contender
    whole_pool: Contender
    best_member: Contender
    best_k: Contender
    n_samples: int
    confidence: float

    @property
    def contenders(self) -> tuple[Contender, ...]:
        return self.selected, self.whole_pool, self.best_member, self.best_k

    @property
    def gained(self) -> bool:
        """Whether the selection is significantly more accurate than the whole pool."""
        return self._is_clear(self.whole_pool) and self.whole_pool.gain > 0

    @property
    def conclusion(self) -> str:
        pool = self.whole_pool
        kept = f"{self.selected.n_members} of {pool.n_members} members"
        evidence = f"({100 * pool.gain:+.2f} points, p = {pool.p_value:.2g})"
        if self.gained:
            sentences = [f"Pruning gained accuracy: {kept} beat the whole pool {evidence}."]
        elif self._is_clear(pool):
            sentences = [f"Pruning lost accuracy: {kept} do worse than the whole pool {evidence}."]
        else:
            sentences = [
                f"Pruning gained no accuracy that these {self.n_samples:,} rows can show: {kept} "
                f"cannot be told from the whole pool {evidence}."
            ]
        for simple in (self.best_member, self.best_k):
            outcome = "is not clearly better than"
            if self._is_clear(simple):
                outcome = "beats" if simple.gain > 0 else "loses to"
            sentences.append(f"The selection {outcome} the {simple.name}.")
        return " ".join(sentences)

    def to_frame(self) -> Any:
        """A DataFrame with a row for each contender."""
        import pandas as pd

        return pd.DataFrame([asdict(row) for row in self.contenders]).set_index("name")

    def __str__(self) -> str:
        level = f"{100 * self.confidence:g}% interval"
        lines = [f"{'':12}Members  Accuracy  {level:>16}  Selection's gain  McNemar p"]
        for row in self.contenders:
            low, high = row.interval
            line = f"{row.name:12}{row.n_members:7}  {row.accuracy:8.2%}  {low:6.2%} to {high:6.2%}"
            if row is not self.selected:
                line += f"  {100 * row.gain:+9.2f} points  {row.p_value:9.2g}"
            lines.append(line)
        return "\n".join([*lines, self.conclusion])

    def _is_clear(self, other: Contender) -> bool:
        return other.p_value < 1 - self.confidence


def verdict(
    selection: Selector | ArrayLike,
    X: Any,
    y: ArrayLike,
    *,
    X_fit: Any = None,
    y_fit: ArrayLike | None = None,
    confidence: float = 0.95,
    classes: ArrayLike | None = None,
) -> Verdict:
    """Compare a selection with the whole pool, the best member and the best k members.

    Votes are fused by the plurality and probabilities by their mean. A selector whose objective is
    on votes is judged on votes.

    Parameters
    ----------
    selection : a fitted selector, or a weight or boolean for each member.
    X, y : all the members' outputs, and the labels, for rows that neither the members nor the
        selector have seen.
    X_fit, y_fit : the rows that the selector was fitted on, optional.
        The best member and the best k are chosen on these. Without them, each fifth of `X` is
        classified by those chosen on the other four, and the size shown is the median.
    confidence : float
    classes : as for a selector; a fitted one supplies its own.
    """
    if not 0 < check_number("confidence", confidence, 0, 1) < 1:
        raise ValueError(f"confidence must be above 0 and below 1; got {confidence!r}.")
    if (X_fit is None) != (y_fit is None):
        raise ValueError("X_fit and y_fit go together.")
    if hasattr(selection, "selector_"):
        raise ValueError(
            "A verdict compares members' outputs: pass the classifier's weights_, and the outputs "
            "of the whole pool."
        )
    on_votes = False
    if isinstance(selection, Selector):
        X, classes = selection._encode_new(X), None
        on_votes = selection.input_kind == "votes" and isinstance(selection.objective, str)
        selection = selection.weights_
    rows = encode_labelled(X, y, None, classes)
    weights = check_weights("selection", selection, rows.outputs.n_members)
    if weights is None:
        raise ValueError("selection must be a fitted selector, or a weight for each member.")
    known = None if X_fit is None else encode_more(rows.outputs, X_fit, y_fit)
    if on_votes:
        rows, known = _as_votes(rows), known and _as_votes(known)

    hits = _hits(rows, weights)
    (best_hits, _), (top_hits, k) = _ranked_hits(rows, known)
    contenders = [
        compare_hits(name, size, theirs, hits, confidence)
        for name, size, theirs in [
            ("selection", np.count_nonzero(weights), hits),
            ("whole pool", len(weights), _hits(rows, np.ones(len(weights)))),
            ("best member", 1, best_hits),
            ("best k", k, top_hits),
        ]
    ]
    selected, whole_pool, best_member, best_k = contenders
    return Verdict(selected, whole_pool, best_member, best_k, len(hits), confidence)


def _as_votes(rows: LabelledOutputs) -> LabelledOutputs:
    return LabelledOutputs(Outputs(rows.outputs.votes, rows.outputs.classes), rows.target)


def _hits(rows: LabelledOutputs, weights: NDArray[Any]) -> NDArray[np.bool_]:
    labels = rows.labels
    rule = FixedRule("sum").fit(rows.outputs, labels, member_weight=weights)
    return rule.predict(rows.outputs) == labels


def _rank(rows: LabelledOutputs) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Masks of the best member, and of the best k."""
    outputs = rows.outputs
    objective = "vote_error" if outputs.kind == "votes" else "error"
    ranking = GreedySelector(objective, strategy="ranking", n_rounds=outputs.n_members)
    ranking.fit(outputs, rows.labels)
    return np.arange(outputs.n_members) == ranking.history_["member"][0], ranking.support_


def _ranked_hits(
    rows: LabelledOutputs, known: LabelledOutputs | None
) -> list[tuple[NDArray[np.bool_], int]]:
    """Where the best member and the best k are right, and their sizes."""
    if known is not None:
        return [(_hits(rows, mask), int(mask.sum())) for mask in _rank(known)]
    n_samples = len(rows.target)
    if n_samples < 2:
        raise ValueError("A verdict needs at least 2 held-out rows, or X_fit and y_fit.")
    folds = np.empty(n_samples, dtype=int)
    folds[np.argsort(rows.target, kind="stable")] = np.arange(n_samples) % _N_FOLDS
    hits, sizes = np.empty((2, n_samples), dtype=bool), []
    for fold in range(min(_N_FOLDS, n_samples)):
        masks, judged = _rank(rows.take(folds != fold)), rows.take(folds == fold)
        hits[:, folds == fold] = [_hits(judged, mask) for mask in masks]
        sizes.append(masks[1].sum())
    return [(hits[0], 1), (hits[1], int(np.median(sizes)))]


def compare_hits(
    name: str, size: Any, hits: NDArray[np.bool_], selected: NDArray[np.bool_], confidence: float
) -> Contender:
    """A contender that is right on `hits`, against a selection right on `selected`."""
    from scipy.special import bdtr

    n, accuracy = len(hits), float(hits.mean())
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    wins, losses = int((selected & ~hits).sum()), int((hits & ~selected).sum())
    shift = (wins - losses) / (n + 2)
    margin = z * sqrt(wins + losses + 1 - (wins - losses) * shift) / (n + 2)
    return Contender(
        name,
        int(size),
        accuracy,
        wilson_interval(int(hits.sum()), n, confidence),
        (wins - losses) / n,
        (max(-1.0, shift - margin), min(1.0, shift + margin)),
        1.0 if wins == losses else min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))),
    )
