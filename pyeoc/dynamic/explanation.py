"""Which members decided each row, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._types import Floats, Mask
from pyeoc.dynamic.competence_set import Queries
from pyeoc.dynamic.voter import Decision, Voter


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What `DynamicEnsembleClassifier.explain` returns.

    Attributes
    ----------
    member_names : list of str
        The members, in the order of the columns below.
    predictions : ndarray of shape (n_samples,)
        The ensemble's labels.
    votes : ndarray of shape (n_samples, n_members)
        The members' labels.
    neighbors : list of ndarray
        For each row, the positions of the training rows on which the members were judged.
    local_accuracy : ndarray of shape (n_samples, n_members)
        Each member's out-of-sample accuracy on those rows.
    competence : ndarray of shape (n_samples, n_members)
        The method's rating of each member.
    pruned : ndarray of shape (n_samples, n_members)
        Whether frienemy pruning ruled the member out.
    weights : ndarray of shape (n_samples, n_members)
        Each member's part in the vote. Rows sum to 1.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.dynamic import DynamicEnsembleClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> model = DynamicEnsembleClassifier(method="ola", random_state=0).fit(X[::2], y[::2])
    >>> model.explain(X[1:7:2]).selected.sum(axis=1)
    array([1, 1, 1])
    """

    member_names: list[str]
    predictions: NDArray[Any]
    votes: NDArray[Any]
    neighbors: list[NDArray[np.int64]]
    local_accuracy: Floats
    competence: Floats
    pruned: Mask
    weights: Floats

    @property
    def selected(self) -> Mask:
        """Whether each member took part in each row's vote."""
        return self.weights > 0

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a line for each row and member.

        Returns
        -------
        frame : pandas.DataFrame
            Indexed by "row" and "member". Rows are numbered by position from 0, whatever the
            index of `X`, so `frame.loc[i]` explains `X.iloc[i]`.
        """
        index = pd.MultiIndex.from_product(
            [range(len(self.weights)), self.member_names], names=["row", "member"]
        )
        columns = {
            "vote": self.votes,
            "local_accuracy": self.local_accuracy,
            "competence": self.competence,
            "pruned": self.pruned,
            "selected": self.selected,
            "weight": self.weights,
        }
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)

    def __repr__(self) -> str:
        n_samples, n_members = self.weights.shape
        used = self.selected.sum(axis=1).mean()
        return f"<Explanation: {n_samples} rows, on average by {used:.1f} of {n_members} members>"


def explain(
    voter: Voter,
    batches: Iterable[Queries],
    member_names: list[str],
    positions: NDArray[np.intp] | None,
) -> Explanation:
    """`positions` are those of the competence set's rows in the training data, if it lacks any."""
    rows, tables = [], []
    neighbors: list[NDArray[np.int64]] = []
    for queries in batches:
        numbers = len(neighbors) + np.arange(queries.outputs.n_samples)
        _core.require_memory(80.0 * (numbers[-1] + 1) * len(member_names), "The explanation")
        for each in voter.decide(queries):
            found = each.region.neighbors
            found = found if positions is None else positions[found]
            neighbors.extend(np.broadcast_to(found, (len(each.weights), found.shape[1])))
            rows.append(numbers[each.rows])
            tables.append(_arrays(each))
    order = np.concatenate(rows).argsort()
    joined = {name: np.concatenate([table[name] for table in tables])[order] for name in tables[0]}
    return Explanation(list(member_names), neighbors=[neighbors[i] for i in order], **joined)


def _arrays(decision: Decision) -> dict[str, NDArray[Any]]:
    region, weights = decision.region, decision.weights
    classes = region.reference.classes
    return {
        "predictions": classes[_core.normalize_scores(decision.scores).argmax(axis=1)],
        "votes": classes[region.votes],
        "local_accuracy": np.broadcast_to(region.mean(region.hits), weights.shape),
        "competence": decision.competence,
        "pruned": np.broadcast_to(~decision.eligible, weights.shape),
        "weights": weights / weights.sum(axis=1, keepdims=True),
    }
