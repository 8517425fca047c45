"""Signs that fitted members were trained on the rows that are meant to choose among them."""

import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from pyeoc._cells import draw_swaps, gather_cells
from pyeoc._rows import take_rows
from pyeoc.outputs import Codes, Outputs, member_mean
from pyeoc.pools.base import Pool
from pyeoc.pools.forest import ForestPool
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.qdc import RandomSubspaceQDC
from pyeoc.pools.transformed import TransformedPool
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.views import DiscriminantView, ScaledView

_ADVICE = (
    "Selection and fusion would favour the members that overfit most: use held-out rows. If "
    "these are held out, pass check_unseen=False to from_fitted."
)
_MIN_ROWS = 100
_MAX_ROWS = 2000
# The members may have learnt from 4 ** 3 times as many rows as the reference models.
_EXTRAPOLATED_STEPS = 3
_MAX_GAUSSIAN_FEATURES = 100
_SIGNIFICANCE = 1e-4
_MIN_STANDARD_ERRORS = 4


class SeenRowsWarning(UserWarning):
    """Fitted members score so well that they may have been trained on these rows.

    Examples
    --------
    To make the warning an error:

    >>> import warnings
    >>> from pyeoc.pools import SeenRowsWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", SeenRowsWarning)
    """


def refuse(evidence: str) -> NoReturn:
    raise ValueError(f"{evidence} Fitted members need rows that they have not seen. {_ADVICE}")


def check_scores(outputs: Outputs, codes: Codes, X: Any, run: Callable[[Any], Outputs]) -> None:
    """Refuse rows whose labels the members have memorised, and warn of perfect scores.

    A high score alone proves nothing, since the members may be better models or have learnt from
    more rows. So a refusal takes two signs: a score that no reference model's learning curve
    would reach, and more confidence on these very rows than on slightly altered ones.
    """
    perfect = _perfect_score(outputs, codes)
    if len(codes) < _MIN_ROWS or len(getattr(X, "shape", ())) != 2 or hasattr(X, "tocsr"):
        return _warn(perfect)
    rng = np.random.RandomState(0)
    sample = rng.permutation(len(codes))[:_MAX_ROWS]
    rows, target, sampled = take_rows(X, sample), codes[sample], outputs.take_samples(sample)
    if (features := _as_features(rows)) is None:
        return _warn(perfect)
    votes = np.c_[sampled.votes, member_mean(sampled).argmax(axis=1)]
    n_wrong = (votes != target[:, None]).sum(axis=0)
    suspects = np.ones(len(n_wrong), bool)
    for reference in _references(features.shape[1], len(np.unique(target))):
        error, reachable = _learning_curve(reference, features, target)
        suspects &= pdtr(n_wrong, reachable * len(target)) < _SIGNIFICANCE / len(n_wrong)
        if not (suspects.any() or perfect):
            return None
    # Where the forest is next to perfect too, a perfect score is no sign.
    if error * len(target) < -np.log(_SIGNIFICANCE):
        return None
    if suspects.any():
        swapped = gather_cells(rows, draw_swaps(target, rows.shape[1], rng))
        own, altered = (_confidence(run(part)) for part in (rows, swapped))
        # A member that is always certain, as one neighbour is, can show only a flawless score.
        flawless = (own.min(axis=0) == 1) & (n_wrong <= len(target) // 500)
        suspects &= _is_surely_positive(own - altered) | flawless
    if not suspects.any():
        return _warn(perfect)
    worst = np.where(suspects, n_wrong, len(target)).argmin()
    who = [*(f"Member {name}" for name in outputs.member_names), "The members' mean"][worst]
    refuse(
        f"{who} is right on {1 - n_wrong[worst] / len(target):.1%} of these rows, where a forest's "
        f"out-of-bag accuracy is {1 - error:.1%}. It has seen them in training."
    )


def _confidence(outputs: Outputs) -> NDArray[np.floating]:
    """Each row's highest probability, from each member and then from their mean."""
    return np.c_[outputs.probabilities.max(axis=2), member_mean(outputs).max(axis=1)]


def _as_features(X: Any) -> NDArray[np.float32] | None:
    """The table as numbers from 0 to 1, or None if it has no column that a model could use."""
    if isinstance(X, np.ndarray) and X.dtype.kind == "f" and np.isfinite(X).all():
        return ScaledView().fit_transform(X)
    try:
        values = ColumnEncoder().fit_transform(X)
        gaps = np.isnan(values)
        filled = np.where(gaps, np.where(gaps, np.inf, values).min(axis=0), values)
        return ScaledView().fit_transform(filled)
    except ValueError:
        return None


def _references(n_features: int, n_classes: int) -> list[Pool]:
    """Models that succeed where a forest learns slowly, the quickest first, and then a forest."""
    n_gaussian = min(n_features, _MAX_GAUSSIAN_FEATURES)
    directions = DiscriminantView(int(np.clip(n_classes - 1, 1, n_gaussian)), random_state=0)
    return [
        RandomSubspaceKNN(1, 1.0, 5, random_state=0),
        RandomSubspaceQDC(1, n_gaussian, random_state=0),
        TransformedPool(directions, RandomSubspaceQDC(1, 1.0, random_state=0)),
        ForestPool(1, n_trees=96, random_state=0),
    ]


def _learning_curve(pool: Pool, X: NDArray[np.float32], codes: Codes) -> tuple[float, float]:
    """The out-of-sample error, and what its fall from a quarter of the rows promises for more."""
    error = float(np.mean(pool.fit_predict_members(X, codes)[:, 0] != codes))
    n = len(codes) // 4
    quarter_error = float(np.mean(pool.fit(X[:n], codes[:n]).predict(X[n:]) != codes[n:]))
    gain = error / quarter_error if error < quarter_error else 1
    return error, error * gain**_EXTRAPOLATED_STEPS


def _is_surely_positive(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    error = values.std(axis=0) / np.sqrt(len(values))
    return values.mean(axis=0) > _MIN_STANDARD_ERRORS * error + 1e-9


def _perfect_score(outputs: Outputs, codes: Codes) -> str | None:
    wrong = outputs.votes != codes[:, None]
    errors, n_samples = wrong.sum(axis=0), len(codes)
    # Copies of a row with different labels keep even a memorising member from a perfect score.
    allowed = n_samples // 500
    stands_out = n_samples >= 30 and np.median(errors) >= n_samples / 5
    if errors.min() <= allowed and (n_samples >= _MIN_ROWS or stands_out):
        who, n_wrong = f"Member {outputs.member_names[errors.argmin()]}", errors.min()
    else:
        who, n_wrong = "The majority", (2 * wrong.sum(axis=1) >= outputs.n_members).sum()
        if n_wrong > allowed or n_samples < _MIN_ROWS:
            return None
    return f"{who} is right on {n_samples - n_wrong:,} of {n_samples:,} rows"


def _warn(perfect_score: str | None) -> None:
    if perfect_score:
        message = f"{perfect_score}, as if it had seen them in training. {_ADVICE}"
        warnings.warn(message, SeenRowsWarning, stacklevel=6)
