"""Decision thresholds for a score on labels.

A row gets the class whose probability, divided by that class's threshold, is highest. The
thresholds sum to 1, so for two classes the second is the usual cut-off.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from pyeoc._scores import Score
from pyeoc._types import Floats, Integers
from pyeoc.splitting import sample_rows

_STEP = 0.1
_MAX_STEPS = 30
_MAX_ROWS = 20_000
_MAX_CLASSES_TUNED_ALONE = 10
_MIN_ROWS_TUNED_ALONE = 50


def decide(proba: Floats, thresholds: Floats | None) -> NDArray[np.intp]:
    return (proba if thresholds is None else proba / thresholds).argmax(axis=1)


def tune_thresholds(
    score: Score, target: Integers, proba: Floats, weights: Floats | None, *, thorough: bool = True
) -> Floats | None:
    """From out-of-sample probabilities. None if the score does not read labels.

    One search moves all the thresholds together. If `thorough`, each class then gets its own.
    """
    n_classes = proba.shape[1]
    if score.needs_probabilities or n_classes < 2:
        return None
    rows, weights = sample_rows(target, _MAX_ROWS, np.random.RandomState(0), weights)
    if rows is not None:
        target, proba = target[rows], proba[rows]
    logs = np.log(np.maximum(proba, 1e-300, dtype=np.float64))
    counts = np.bincount(target, minlength=n_classes)
    if n_classes == 2:
        directions = [np.array([0.0, 1.0])]
        reach = float(np.abs(np.quantile(logs[:, 1] - logs[:, 0], [0.005, 0.995])).max())
    else:
        # Most scores want the rare classes favoured by some power of their frequency.
        sizes = np.bincount(target, weights, n_classes)
        rarity = np.log(np.where(sizes > 0, sizes, sizes.max()) / sizes.max())
        directions = [rarity / max(np.ptp(rarity), _STEP)]
        if thorough and n_classes <= _MAX_CLASSES_TUNED_ALONE:
            directions += [*np.eye(n_classes)[counts >= _MIN_ROWS_TUNED_ALONE]]
        reach = float(np.ptp(rarity)) + 1
    steps = np.arange(-_MAX_STEPS, _MAX_STEPS + 1) * np.clip(reach / _MAX_STEPS, _STEP, 3 * _STEP)

    shifts = np.zeros(n_classes)
    for direction in directions:
        winners = _winners_along(logs - shifts, direction, steps)
        losses = [score.as_loss(score.function(target, codes, weights)) for codes in winners]
        shifts += direction * _best_step(np.array(losses), steps, int(counts[counts > 0].min()))
    return np.exp(shifts) / np.exp(shifts).sum()


def _winners_along(logs: Floats, direction: Floats, steps: Floats) -> NDArray[np.int32]:
    """The highest class in each row of `logs - step * direction`, for each of the rising steps.

    A row changes its class only where one that falls more slowly overtakes it. Following those few
    crossings is far quicker than comparing all the classes at every step.
    """
    changes = np.zeros((len(steps), len(logs)), np.int32)
    rows, winners = np.arange(len(logs)), (logs - steps[0] * direction).argmax(axis=1)
    changes[0] = winners
    while len(rows):
        catching_up = direction[winners, None] - direction
        behind = logs[rows, winners, None] - logs[rows]
        never = np.full(behind.shape, np.inf)
        crossings = np.divide(behind, catching_up, out=never, where=catching_up > 0)
        successors = crossings.argmin(axis=1)
        places = steps.searchsorted(crossings[np.arange(len(rows)), successors], "right")
        moved = places < len(steps)
        changes[places[moved], rows[moved]] += (successors - winners)[moved]
        rows, winners = rows[moved], successors[moved]
    return changes.cumsum(axis=0, dtype=np.int32)


def _best_step(losses: Floats, steps: Floats, n_rarest: int) -> float:
    """A score on labels is jagged, more so the fewer the rows, so its curve is smoothed first."""
    if np.isnan(losses).all():
        return 0.0
    width = np.clip(1.2 * n_rarest ** (-1 / 5), _STEP, 1) / (steps[1] - steps[0])
    smooth = gaussian_filter1d(np.nan_to_num(losses, nan=np.nanmax(losses)), width, mode="nearest")
    # Among equals, the smallest move.
    best = np.flatnonzero(smooth <= smooth.min() + 1e-9 * np.ptp(smooth))
    return float(steps[best[np.abs(steps[best]).argmin()]])
