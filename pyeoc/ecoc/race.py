"""Scoring codes and decoders on training rows that their columns have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._validation import Validation
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.decoders import FIXED_DECODERS, Decoder, TrainedDecoder, decoder_scale, make_decoder
from pyeoc.ecoc.holdout import HeldOutColumns
from pyeoc.ecoc.loss_decoder import LossDecoder
from pyeoc.ecoc.splits import Split, Splits
from pyeoc.ecoc.training import ColumnTrainer


@dataclass(frozen=True)
class Candidate:
    """A code and a decoder that is fitted for it."""

    code_name: str
    code: Code
    decoder_name: str
    decoder: Decoder


@dataclass(frozen=True)
class Trial(Candidate):
    """A candidate with its results. A row's loss is its error plus half its Brier score."""

    error: float
    brier: float
    losses: NDArray[np.float64]
    weights: NDArray[np.float64]


class Race:
    """Tries codes with `decoders`. Those that are `fixed` learn nothing but their sharpness."""

    def __init__(
        self,
        trainer: ColumnTrainer,
        splits: Splits,
        decoders: Sequence[str],
        loss: str,
        n_jobs: int | None,
    ) -> None:
        self.trainer, self.splits, self.decoders, self._loss = trainer, splits, decoders, loss
        self.fixed = [name for name in decoders if name in FIXED_DECODERS]
        self.columns = HeldOutColumns(trainer, n_jobs)
        self._latest: dict[tuple[str, str], Trial] = {}

    def enter(
        self, code_name: str, code: Code, decoders: Sequence[str], folds: Sequence[Split]
    ) -> list[Trial]:
        """The code with each decoder, or nothing if the estimator refuses one of its columns."""
        try:
            self.columns.fit(code, folds)
        except ValueError:
            # A fold may be too small for the estimator. If it is the data, fitting will say so.
            return []
        return [self._score(code_name, code, name, folds) for name in decoders]

    def settle(self, code_name: str, code: Code, name: str | None = None) -> Candidate:
        """The code with this decoder, or the first, untried. Only a learned one needs folds."""
        name = name or self.decoders[0]
        decoder = make_decoder(name, code, self._loss)
        if isinstance(decoder, LossDecoder):
            return Candidate(code_name, code, name, decoder.fit())
        folds = self.splits.whole if name == "trained" else self.splits.full
        decoder.fit(self.columns.hold_out(code, folds, decoder_scale(name)))
        return Candidate(code_name, code, name, decoder)

    def table(self) -> list[dict[str, Any]]:
        """The latest scores of each code and decoder that were tried."""
        return [
            {
                "code": trial.code_name,
                "n_columns": trial.code.shape[1],
                "decoder": trial.decoder_name,
                "error": trial.error,
                "brier": trial.brier,
            }
            for trial in self._latest.values()
        ]

    def _score(self, code_name: str, code: Code, name: str, folds: Sequence[Split]) -> Trial:
        held = self.columns.hold_out(code, folds, decoder_scale(name))
        decoder = make_decoder(name, code, self._loss)
        assert not isinstance(decoder, TrainedDecoder), "it is never raced"
        probabilities = decoder.fit_predict_proba(held)
        errors = probabilities.argmax(axis=1) != held.target
        probabilities[np.arange(len(errors)), held.target] -= 1
        briers = np.einsum("sc,sc->s", probabilities, probabilities)
        error, brier = np.average([errors, briers], axis=1, weights=held.weights).tolist()
        losses = errors + briers / 2
        trial = Trial(code_name, code, name, decoder, error, brier, losses, held.weights)
        self._latest[code_name, name] = trial
        return trial


def compare(trials: Sequence[Trial]) -> Validation:
    """The trials must be on the same folds."""
    return Validation(np.array([trial.losses for trial in trials]), trials[0].weights)


def best_of(trials: Sequence[Trial]) -> Trial | None:
    return trials[compare(trials).best()] if trials else None
