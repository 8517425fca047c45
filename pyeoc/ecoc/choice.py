"""Choosing a code and a decoder by validation inside the training data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.decoders import LossDecoder, TrainedDecoder, decoder_scale, make_decoder
from pyeoc.ecoc.holdout import HeldOut, hold_out
from pyeoc.ecoc.training import Training
from pyeoc.splitting.folds import Fold, make_folds

_ENOUGH_HELD_OUT = 1500
_MOST_ROWS = 10_000
_MOST_ROWS_PER_CLASS = 30
# Rows × columns × classes, beyond which "auto" does not try to train a decoder.
_MOST_TRAINING_WORK = 1e9
_DECODER_FOLDS = 3


@dataclass(frozen=True)
class Choice:
    code_name: str
    decoder_name: str
    decoder: LossDecoder | TrainedDecoder
    trials: list[dict[str, Any]]


@dataclass(frozen=True)
class Chooser:
    training: Training
    folds: Sequence[Fold]
    loss: str
    n_jobs: int | None

    def choose(self, codes: Mapping[str, Code], decoders: Sequence[str]) -> Choice:
        """The pair with the least validation error plus half its Brier score, which steadies it."""
        folds = self._sampled_folds()
        scales = {decoder_scale(name) for name in decoders}
        results = hold_out(self.training, list(codes.values()), folds, scales, self.n_jobs)
        held = {n: r for n, r in zip(codes, results, strict=True) if isinstance(r, HeldOut)}
        trials = [
            {"code": name, "n_columns": codes[name].shape[1], "decoder": decoder}
            | self._score(decoder, codes[name], outputs)
            for name, outputs in held.items()
            for decoder in decoders
            if decoder != "trained" or self._can_train(codes[name], outputs, len(decoders) == 1)
        ]
        if not trials:
            # Folds may be too small for the estimator; if it is the data, fitting will say so.
            return self.settle(*next(iter(codes.items())), decoders[0])
        best = min(trials, key=lambda trial: round(trial["error"] + trial["brier"] / 2, 9))
        code, outputs = codes[best["code"]], held[best["code"]]
        if best["decoder"] == "trained" and folds is not self.folds:
            outputs = self._hold_out_all(code)
        decoder = self._fitted(best["decoder"], code, outputs)
        return Choice(best["code"], best["decoder"], decoder, trials)

    def settle(self, code_name: str, code: Code, decoder_name: str) -> Choice:
        """The choice where there is one candidate. Only a trained decoder needs any folds."""
        decoder = make_decoder(decoder_name, code, self.loss)
        if isinstance(decoder, LossDecoder):
            return Choice(code_name, decoder_name, decoder.fit(), [])
        trained = self._fitted(decoder_name, code, self._hold_out_all(code))
        return Choice(code_name, decoder_name, trained, [])

    def _sampled_folds(self) -> Sequence[Fold]:
        """No more folds and rows than it takes to tell the candidates apart."""
        most = max(_MOST_ROWS, _MOST_ROWS_PER_CLASS * self.training.n_classes)
        counts = np.cumsum([len(held) for _, held in self.folds])
        needed = self.folds[: int(np.searchsorted(counts, _ENOUGH_HELD_OUT)) + 1]
        if 2 * len(needed) > len(self.folds):
            # A trained decoder would have to start again on all folds, which outweighs the saving.
            needed = self.folds
        if needed is self.folds and all(len(f) + len(h) <= most for f, h in needed):
            return self.folds
        return [(self._thin(fit, most), self._thin(held, most // 2)) for fit, held in needed]

    def _thin(self, rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
        by_class = np.argsort(self.training.target[rows], kind="stable")
        return np.sort(rows[by_class[:: ceil(len(rows) / most)]])

    def _can_train(self, code: Code, held: HeldOut, at_any_cost: bool) -> bool:
        affordable = len(self.training.target) * code.size <= _MOST_TRAINING_WORK
        return (affordable or at_any_cost) and bool((held.groups != held.groups[0]).any())

    def _hold_out_all(self, code: Code) -> HeldOut:
        (held,) = hold_out(self.training, [code], self.folds, ["margin"], self.n_jobs)
        if isinstance(held, ValueError):
            raise held
        return held

    def _fitted(
        self, name: str, code: Code, held: HeldOut, rows: Any = slice(None)
    ) -> LossDecoder | TrainedDecoder:
        weights = None if held.weights is None else held.weights[rows]
        outputs = held.outputs[decoder_scale(name)][:, rows]
        return make_decoder(name, code, self.loss).fit(outputs, held.target[rows], weights)

    def _score(self, name: str, code: Code, held: HeldOut) -> dict[str, Any]:
        outputs = held.outputs[decoder_scale(name)]
        if name != "trained":
            probabilities = self._fitted(name, code, held).predict_proba(outputs)
        else:
            probabilities = np.empty((len(held.target), len(code)))
            for fit, tested in make_folds(_DECODER_FOLDS, None, held.target, held.groups):
                decoder = self._fitted(name, code, held, fit)
                probabilities[tested] = decoder.predict_proba(outputs[:, tested])
        wrong = probabilities.argmax(axis=1) != held.target
        probabilities[np.arange(len(wrong)), held.target] -= 1
        return {
            "error": float(np.average(wrong, weights=held.weights)),
            "brier": float(np.average((probabilities**2).sum(axis=1), weights=held.weights)),
        }
