"""The outputs of pairs of members, in the form that a rule reads."""

from collections.abc import Callable
from dataclasses import replace
from math import comb
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.fusion.contract import Rule, capability
from pyeoc.fusion.summaries import ClassSums
from pyeoc.outputs import Codes, LabelledOutputs, Outputs
from pyeoc.splitting.folds import deal_groups

Form = Literal["votes", "probabilities", "mean"]


def form_for(rule: Rule) -> Form:
    """What the rule reads of the pairs. Their mean stands in as a single member."""
    if capability(rule, "from_mean"):
        return "mean"
    return "votes" if getattr(rule, "pairs_as_votes", False) else rule.input_kind


class PairOutputs:
    """Turns members' votes into the outputs of each tuple of `order` members, by counts on `rows`.

    Tuples are in lexicographic order. Fewer members than `order` form one tuple.
    """

    def __init__(self, rows: LabelledOutputs, order: int, form: Form) -> None:
        n_members = rows.outputs.n_members
        _core.require_tuples(n_members, order)
        self.rows, self.order, self.form = rows, order, form
        # The arguments from which the core counts a table.
        self.counted = rows.outputs.votes, rows.truth, order
        self.n_outputs = 1 if form == "mean" else comb(n_members, min(order, n_members))
        self.row_bytes = self.n_outputs * (2 if form == "votes" else 8 * rows.outputs.n_classes)

    def layout(self) -> Outputs:
        kind: Any = "votes" if self.form == "votes" else "probabilities"
        return Outputs.empty(kind, self.rows.outputs.classes, self.n_outputs)

    def transformer(self) -> Callable[[Codes], NDArray[Any]]:
        """The function from members' votes to the tuples' outputs."""
        if self.form == "mean":
            table = _core.pairwise_confusion(*self.counted, _core.PairRule.sum)
            return lambda votes: table.predict(votes, True)[:, None]
        tuples = _core.TupleVotes if self.form == "votes" else _core.TupleProbabilities
        return tuples(*self.counted).transform

    def cross_fitted_sums(self, n_folds: int) -> ClassSums:
        """`cross_fitted_rows`, summed by true class without ever being held."""
        folds = [self.rows.take(held_out) for held_out in self._folds(n_folds)]
        counted = [(fold.outputs.votes, fold.truth) for fold in folds]
        sums = _core.cross_fit_tuples(counted, self.order, self.form == "votes")
        return ClassSums(self.layout(), *sums)

    def cross_fitted_rows(self, n_folds: int) -> LabelledOutputs:
        """Each row's outputs, from counts on the other folds."""
        rows, empty = self.rows, self.layout().values
        n_rows = len(rows.target)
        _core.require_memory(2.0 * n_rows * self.row_bytes, "The pairs' outputs")
        values = np.empty((n_rows, *empty.shape[1:]), empty.dtype)
        for held_out in self._folds(n_folds):
            rest = np.delete(np.arange(n_rows), held_out)
            others = PairOutputs(rows.take(rest), self.order, self.form) if len(rest) else self
            values[held_out] = others.transformer()(rows.outputs.votes[held_out])
        return replace(rows, outputs=Outputs(values, rows.outputs.classes))

    def _folds(self, n_folds: int) -> list[NDArray[np.intp]]:
        """Groups stay together. Without any, each class's rows go to the folds in turn."""
        target, groups = self.rows.target, self.rows.groups
        order = target.argsort(kind="stable")
        grouped = groups is not None and len(np.unique(groups)) < len(groups)
        fold = (
            deal_groups(target, groups, n_folds)[order]
            if grouped
            else np.arange(len(order)) % n_folds
        )
        return [order[fold == k] for k in np.unique(fold)]
