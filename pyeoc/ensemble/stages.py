"""A selector and a rule, fitted together on out-of-sample outputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._estimators import clone_model
from pyeoc.fusion import fit_rule
from pyeoc.outputs import LabelledOutputs, Outputs
from pyeoc.selection import fit_selector

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Selection:
    """A fitted selector, or None, and each member's weight."""

    selector: Any
    weights: Floats

    @property
    def kept(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.weights)

    @property
    def member_weight(self) -> Floats | None:
        """The kept members' weights for a rule, or None if they are equal."""
        return self.weights[self.kept] if np.ptp(self.weights[self.kept]) else None

    def fit_rule(self, rule: Any, rows: LabelledOutputs) -> Any:
        kept = rows if self.weights.all() else rows.take_members(self.kept)
        return fit_rule(clone_model(rule), kept, self.member_weight)

    def predict_proba(self, fitted_rule: Any, outputs: Outputs) -> Floats:
        return fitted_rule.predict_proba(
            outputs if self.weights.all() else outputs.take_members(self.kept)
        )


def select(
    selector: Any,
    own_weights: Floats,
    rows: LabelledOutputs,
    validation: LabelledOutputs | None = None,
    progress: Any = False,
) -> Selection:
    """Without a selector, the members keep the weights that they came with."""
    if selector is None:
        return Selection(None, own_weights)
    fitted = fit_selector(clone_model(selector), rows, validation, progress)
    return Selection(fitted, np.asarray(fitted.weights_, np.float64))
