"""Choosing a code and a decoder by a race on part of the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._validation import Validation
from pyeoc.ecoc.budget import Budget
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.decoders import Decoder, LossDecoder, OutputLayer, decoder_scale, make_decoder
from pyeoc.ecoc.holdout import HeldOutColumns, Split, leading_signs
from pyeoc.ecoc.random_codes import sparse_random_code
from pyeoc.ecoc.search import design_code
from pyeoc.ecoc.splits import Splits
from pyeoc.ecoc.standard import one_per_class_code, one_vs_one_code, pair_columns
from pyeoc.ecoc.training import ColumnTrainer

# The race and the final fit together may cost this many fits of the designed code.
_BUDGET = 5.75
# One-vs-one alone may overdraw what is left: its fits are easy, and no other code follows.
_PAIRS_ALLOWANCE = 1.45
# Error correction works if the designed code's loss is below this part of one-per-class's...
_CORRECTED_LOSS = 0.85
# ...or is lower at all, and this part of its outputs' variance is new.
_NEW_VARIANCE = 0.6
# More columns than this gain little.
_LONG = 128


@dataclass(frozen=True)
class Candidate:
    """A code and a decoder, with each held-out row's error and Brier score if it was tried."""

    code_name: str
    code: Code
    decoder_name: str
    decoder: Decoder
    errors: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    briers: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))


class Race:
    """Tries codes with each of `decoders` on the same held-out rows, within a budget of fits."""

    def __init__(
        self,
        trainer: ColumnTrainer,
        splits: Splits,
        decoders: Sequence[str],
        loss: str,
        n_jobs: int | None,
    ) -> None:
        self.trainer, self.splits, self.decoders, self.loss = trainer, splits, decoders, loss
        scales = {decoder_scale(name) for name in decoders}
        self.columns = HeldOutColumns(trainer, scales, "layer" in decoders, n_jobs)
        self.tried: list[Candidate] = []

    def choose_decoder(self, name: str, code: Code) -> Candidate:
        """The best decoder for this code."""
        if len(self.decoders) > 1:
            self._enter(name, code, self.decoders)
        return self._ready(self._best() if self.tried else self._untried(name, code))

    def choose_code(self, designed: Code, n_columns: int, max_columns: int) -> Candidate:
        """The best code and decoder, for the cost of a few codes of `n_columns`."""
        budget = Budget(self.trainer, _BUDGET * n_columns)
        # An output layer is costly, and gains little on short codes.
        plain = [name for name in self.decoders if name != "layer"] or self.decoders
        singles, single_loss = one_per_class_code(len(designed)), np.inf
        if len(singles) <= max_columns:
            single_loss = self._enter("one_per_class", singles, self.decoders)
        designed_loss = self._enter("designed", designed, plain)
        fitted = _distinct_columns(designed if single_loss == np.inf else np.c_[singles, designed])
        budget.left -= budget.fitting(fitted, self.splits.first).sum()
        corrects = designed_loss < _CORRECTED_LOSS * single_loss or (
            designed_loss < single_loss and self._new_variance(designed, singles) > _NEW_VARIANCE
        )
        if not self.tried:
            return self._ready(self._untried("designed", designed))
        if corrects:
            return self._ready(self._lengthened(self._best(), budget, max_columns))
        self._enter_simple_codes(singles, plain, budget, max_columns)
        return self._ready(self._best())

    def table(self) -> list[dict[str, Any]]:
        return [
            {
                "code": tried.code_name,
                "n_columns": tried.code.shape[1],
                "decoder": tried.decoder_name,
                "error": float(np.average(tried.errors, weights=self.splits.weights)),
                "brier": float(np.average(tried.briers, weights=self.splits.weights)),
            }
            for tried in self.tried
        ]

    def _lengthened(self, short: Candidate, budget: Budget, max_columns: int) -> Candidate:
        """Where error correction works, more columns are better, and need no trial."""
        (n_classes, n_short), seed = short.code.shape, self.trainer.seed
        longest = min(_LONG, max_columns)
        length = budget.count_affordable(budget.fitting(short.code[:, [0] * longest]))
        if length <= n_short:
            return short
        name, code = "long_designed", design_code(n_classes, length, seed)
        if code.shape[1] < length:
            # Few classes run out of dichotomies, but not of ways to leave some classes out.
            code = sparse_random_code(n_classes, longest, random_state=seed)
            count = budget.count_affordable(budget.fitting(code))
            name, code = "sparse_random", sparse_random_code(n_classes, count, random_state=seed)
        if isinstance(short.decoder, LossDecoder):
            return Candidate(name, code, short.decoder_name, short.decoder.for_longer_code(code))
        return self._untried(name, code, short.decoder_name)

    def _enter_simple_codes(
        self, singles: Code, plain: Sequence[str], budget: Budget, max_columns: int
    ) -> None:
        """A learner that cannot fit hard dichotomies gets pairs of classes, and a mix with them."""
        n_classes, first = len(singles), self.splits.first
        n_pairs = n_classes * (n_classes - 1) // 2
        rng = np.random.default_rng(self.trainer.seed)
        pairs = pair_columns(n_classes, rng.choice(n_pairs, min(n_pairs, max_columns), False))
        sparse = sparse_random_code(n_classes, _LONG, random_state=self.trainer.seed)
        mixed = _distinct_columns(np.c_[singles, pairs, sparse])
        costs = budget.fitting(mixed) + budget.layer(first)
        costs[n_classes:] += budget.fitting(mixed[:, n_classes:], first)
        length = min(budget.count_affordable(costs), max_columns) * ("layer" in self.decoders)
        has_all_pairs = length >= n_classes + n_pairs
        pair_cost = np.sum(budget.fitting(pairs, first) + budget.fitting(pairs))
        spare = _PAIRS_ALLOWANCE * budget.left - pair_cost if n_pairs <= max_columns else -1
        if has_all_pairs:
            self._enter("one_vs_one", one_vs_one_code(n_classes), plain)
        elif spare >= 0 and self._best().decoder_name != "layer":
            # Only one of the two codes is affordable, and the output layer has not shown its worth.
            decoders = self.decoders if n_pairs * budget.layer(first) <= spare else plain
            self._enter("one_vs_one", one_vs_one_code(n_classes), decoders)
            return
        if length > n_classes:
            self._enter("mixed", np.ascontiguousarray(mixed[:, :length]), self.decoders)

    def _new_variance(self, designed: Code, singles: Code) -> float:
        """The part of the designed columns' variance that one-per-class's do not explain."""
        scale = decoder_scale(self.decoders[0])
        own, known = (
            np.tanh(self.columns.hold_out(code, self.splits.first).outputs[scale].T / 2)
            for code in (designed, singles)
        )
        known = np.c_[known, np.ones(len(known))]
        residuals = own - known @ np.linalg.lstsq(known, own, rcond=None)[0]
        freedom = max(1, len(known) - known.shape[1]) / len(known)
        return float(residuals.var(axis=0).sum() / freedom / (own.var(axis=0).sum() or 1))

    def _enter(self, name: str, code: Code, decoders: Sequence[str]) -> float:
        """Scores the code with each decoder, and returns its least loss."""
        try:
            entered = [self._score(self._untried(name, code, decoder)) for decoder in decoders]
        except ValueError:
            # A split may be too small for the estimator. If it is the data, fitting will say so.
            return np.inf
        self.tried += entered
        return float(self._validation(entered).means.min())

    def _untried(self, code_name: str, code: Code, name: str | None = None) -> Candidate:
        name = name or self.decoders[0]
        return Candidate(code_name, code, name, make_decoder(name, code, self.loss))

    def _score(self, candidate: Candidate) -> Candidate:
        code, decoder = candidate.code, candidate.decoder
        held = self.columns.hold_out(code, self.splits.first)
        outputs = held.outputs[decoder_scale(candidate.decoder_name)]
        if isinstance(decoder, OutputLayer):
            probabilities = np.vstack([self._layer_answers(code, s) for s in self.splits.first])
        elif isinstance(decoder, LossDecoder):
            probabilities = decoder.fit(outputs, held.target, held.weights).predict_proba(outputs)
        else:
            probabilities = decoder.cross_predict(
                outputs, held.target, held.weights, self.splits.groups[held.rows]
            )
        errors = probabilities.argmax(axis=1) != held.target
        probabilities[np.arange(len(errors)), held.target] -= 1
        return replace(candidate, errors=errors, briers=(probabilities**2).sum(axis=1))

    def _layer_answers(self, code: Code, split: Split) -> NDArray[np.float64]:
        weights = None if self.trainer.weights is None else self.trainer.weights[split.fit]
        margins = self.columns.training_margins(code, split)
        layer = OutputLayer(len(code)).fit(margins, self.trainer.target[split.fit], weights)
        return layer.predict_proba(self.columns.hold_out(code, [split]).outputs["margin"])

    def _validation(self, tried: Sequence[Candidate]) -> Validation:
        """A row's loss is its error plus half its Brier score, which steadies the choice."""
        return Validation(np.array([t.errors + t.briers / 2 for t in tried]), self.splits.weights)

    def _best(self) -> Candidate:
        return self.tried[self._validation(self.tried).best()]

    def _ready(self, chosen: Candidate) -> Candidate:
        """The candidate with its decoder fitted, but for a layer, which needs the final columns."""
        if chosen.decoder_name == "trained":
            held = self.columns.hold_out(chosen.code, self.splits.whole)
            chosen.decoder.fit(held.outputs["margin"], held.target, held.weights)
        elif isinstance(chosen.decoder, LossDecoder) and not self.tried:
            chosen.decoder.fit()
        return chosen


def _distinct_columns(code: Code) -> Code:
    firsts: dict[bytes, int] = {}
    for position, column in enumerate((code * leading_signs(code)).T):
        firsts.setdefault(column.tobytes(), position)
    return code[:, list(firsts.values())]
