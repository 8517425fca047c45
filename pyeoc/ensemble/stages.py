"""A selector and a rule, fitted together on out-of-sample outputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc._estimators import clone_model
from pyeoc._progress import Shown
from pyeoc._types import Floats
from pyeoc.fusion import Rule, fit_rule
from pyeoc.outputs import LabelledOutputs, Outputs
from pyeoc.selection import Selector, fit_selector


@dataclass(frozen=True)
class Selection:
    """A fitted selector, or None, and each member's weight."""

    selector: Selector | None
    weights: Floats

    @property
    def kept(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.weights)

    @property
    def member_weight(self) -> Floats | None:
        """The kept members' weights for a rule, or None if they are equal."""
        return self.weights[self.kept] if np.ptp(self.weights[self.kept]) else None

    def fit_rule(self, rule: Rule, rows: LabelledOutputs) -> "Blend":
        kept = rows if self.weights.all() else rows.take_members(self.kept)
        return Blend(self, fit_rule(clone_model(rule), kept, self.member_weight))


@dataclass(frozen=True)
class Blend:
    """A selection, and a rule that was fitted on its members."""

    selection: Selection
    rule: Rule

    def predict_proba(self, outputs: Outputs) -> Floats:
        """From the outputs of the whole pool."""
        keeps_all = self.selection.weights.all()
        return self.rule.predict_proba(
            outputs if keeps_all else outputs.take_members(self.selection.kept)
        )


def select(
    selector: Selector | None,
    own_weights: Floats,
    rows: LabelledOutputs,
    validation: LabelledOutputs | None = None,
    progress: Shown = False,
) -> Selection:
    """Without a selector, the members keep the weights that they came with."""
    if selector is None:
        return Selection(None, own_weights)
    fitted = fit_selector(clone_model(selector), rows, validation, progress)
    return Selection(fitted, np.asarray(fitted.weights_, np.float64))
