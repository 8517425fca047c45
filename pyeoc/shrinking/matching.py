"""Choosing trees and refitting their leaves, so that they match a model's probabilities.

Both minimise the cross-entropy from the model's probabilities, the targets, to those of the kept
trees, whose sum is a matrix of log odds. Two classes have one column, that of the second class.
"""

from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from pyeoc._log_odds import softmax
from pyeoc.shrinking.budget import Budget

Floats = NDArray[np.floating]
#: Trees by samples.
Leaves = NDArray[np.int32]

_NEWTON_STEPS = 6
_CG_STEPS = 8
# While trees are being chosen, each adds this fraction of its own, penalised, Newton step.
_LEARNING_RATE = 0.6
_STEP_PENALTY = 3.0
# All the trees' gains are measured about this many times. In the other rounds, only the trees
# with the highest earlier gains are measured again.
_FULL_SCANS = 12
_MAX_REMEASURED = 20


def probabilities_of(log_odds: Floats) -> Floats:
    """The softmax of each row, or the logistic function of a single column."""
    return expit(log_odds) if log_odds.shape[1] == 1 else softmax(log_odds)


def prior_log_odds(targets: Floats) -> NDArray[np.float64]:
    """The constant log odds that match the targets best."""
    means = np.clip(targets.mean(axis=0, dtype=np.float64), 1e-6, 1 - 1e-6)
    return np.log(means / (1 - means) if len(means) == 1 else means)


def choose_trees(
    leaves: Leaves, n_leaves: NDArray[np.intp], targets: Floats, budget: Budget
) -> list[int]:
    """Boosts with the given trees as the only candidates, until the budget is spent.

    `leaves` numbers each tree's leaves from zero.
    """
    ones, starts = np.ones(len(targets), np.float32), np.arange(len(targets) + 1, dtype=np.int32)
    # Multiplying by one of these matrices adds up the rows in each leaf of one tree.
    leaf_sums = [
        sparse.csc_array((ones, own, starts), shape=(count, len(targets)))
        for own, count in zip(leaves, n_leaves, strict=True)
    ]
    log_odds = np.tile(prior_log_odds(targets).astype(np.float32), (len(targets), 1))

    def step_of(tree: int | np.intp, derivatives: Floats) -> tuple[Floats, float]:
        residuals, curvature = np.hsplit(leaf_sums[tree] @ derivatives, 2)
        step = residuals / (curvature + _STEP_PENALTY)
        return step, float(np.vdot(step, residuals)) / budget.costs[tree]

    chosen: list[int] = []
    gains = np.zeros(len(leaves))
    while (is_open := budget.allows_after(chosen)).any():
        current = probabilities_of(log_odds)
        halfway = _halfway(current, targets)
        derivatives = np.hstack([targets - current, halfway * (1 - halfway)])
        gains[~is_open] = -np.inf
        if len(chosen) % ceil(budget.expected_count / _FULL_SCANS) == 0:
            gains[is_open] = [step_of(tree, derivatives)[1] for tree in np.flatnonzero(is_open)]
        for _ in range(_MAX_REMEASURED):
            best = int(gains.argmax())
            step, gains[best] = step_of(best, derivatives)
            if gains.argmax() == best:
                break
        chosen.append(best)
        log_odds += _LEARNING_RATE * step[leaves[best]]
    return chosen


def fit_leaves(
    leaves: Leaves, n_leaves: int, targets: Floats, penalty: float
) -> tuple[NDArray[np.float64], Floats]:
    """The base and the leaves' values, by Newton's method on the penalised cross-entropy.

    The loss is summed over the rows, and the ridge `penalty` draws the values toward zero.
    `leaves` numbers the leaves of all the trees together.
    """
    in_leaf = _indicators(leaves, n_leaves)
    base = prior_log_odds(targets)
    values = np.zeros((n_leaves, len(base)), np.float32)
    log_odds = np.tile(base.astype(np.float32), (len(targets), 1))
    loss = _cross_entropy(log_odds, targets)
    for _ in range(_NEWTON_STEPS):
        step = _newton_step(in_leaf, probabilities_of(log_odds), targets, values, penalty)
        change = in_leaf @ step
        for length in (1.0, 0.5, 0.25, 0.1, 0.03, 0.01):
            new_values, new_log_odds = values + length * step, log_odds + length * change
            new_loss = _cross_entropy(new_log_odds, targets) + penalty / 2 * np.sum(new_values**2)
            if new_loss < loss:
                values, log_odds, loss = new_values, new_log_odds, new_loss
                break
    return base, values


def _indicators(leaves: Leaves, n_leaves: int) -> sparse.csr_array:
    """A matrix of samples by leaves, with a one where the sample is in the leaf."""
    n_trees, n_rows = leaves.shape
    starts = np.arange(n_rows + 1, dtype=np.int32) * n_trees
    ones = np.ones(leaves.size, np.float32)
    return sparse.csr_array((ones, leaves.T.ravel(), starts), shape=(n_rows, n_leaves))


def _halfway(current: Floats, targets: Floats) -> Floats:
    """The probabilities at which curvature is taken.

    At the current ones, a rare class has so little curvature that Newton's step overshoots by far.
    """
    return (current + targets) / 2


def _cross_entropy(log_odds: Floats, targets: Floats) -> float:
    if log_odds.shape[1] == 1:
        log_totals = np.logaddexp(0, log_odds)
    else:
        largest = log_odds.max(axis=1, keepdims=True)
        log_totals = largest + np.log(np.exp(log_odds - largest).sum(axis=1, keepdims=True))
    return float(log_totals.sum(dtype=np.float64) - (targets * log_odds).sum(dtype=np.float64))


def _newton_step(
    in_leaf: sparse.csr_array, current: Floats, targets: Floats, values: Floats, penalty: float
) -> Floats:
    """A few rounds of conjugate gradients on Newton's equations, scaled by their diagonal."""
    halfway = _halfway(current, targets)
    variances = halfway * (1 - halfway)

    def times_hessian(flat: Floats) -> Floats:
        direction = flat.reshape(values.shape)
        change = in_leaf @ direction
        if values.shape[1] == 1:
            change *= variances
        else:
            change -= np.einsum("ij,ij->i", halfway, change)[:, None]
            change *= halfway
        return in_leaf.T @ change + penalty * direction

    residuals = in_leaf.T @ (targets - current) - penalty * values
    hessian = LinearOperator((values.size, values.size), times_hessian, dtype=np.float32)
    scaling = sparse.diags(1 / (in_leaf.T @ variances + penalty).ravel())
    step, _ = cg(hessian, residuals.ravel(), atol=0, maxiter=_CG_STEPS, M=scaling)
    return step.reshape(values.shape)
