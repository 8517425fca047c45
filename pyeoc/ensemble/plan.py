"""Turning the classifier's parameters, "auto" included, into a plan that `fit` runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from pyeoc._checks import check_choice, check_flag, draw_numpy_generator
from pyeoc._context import FitContext
from pyeoc._estimators import clone_model, seeds_from, set_seeds
from pyeoc.ensemble.candidates import Candidate, Named, blend_candidates, family_candidates
from pyeoc.ensemble.families import EFFORTS
from pyeoc.ensemble.family_pool import FamilyPool
from pyeoc.outputs import Kind, Outputs
from pyeoc.pools import Pool, PredictionPool, as_pool, is_pool
from pyeoc.preprocessing import ColumnEncoder

# Under a time limit, the pool must leave time to choose among its members.
_POOL_SHARE_OF_TIME = 0.9
# A larger table could not even be read and binned within the limit, so a sample stands in for it.
_CELLS_PER_SECOND = 300_000
_MIN_CELLS = 200_000


@dataclass(frozen=True)
class Plan:
    """What one fit does.

    Attributes
    ----------
    pool : the pool to train, a copy of its own.
    kind : the outputs that the stages need.
    candidates : gives the selectors and rules to consider, once the outputs are known.
    fixed : the selector and the rule if the user named both, which leaves nothing to choose.
    discounts : whether the estimated accuracy is corrected for optimism.
    max_cells : how much of the table there is time to train on.
    """

    pool: Pool
    kind: Kind
    candidates: Callable[[Outputs], list[Candidate]]
    fixed: Candidate | None
    context: FitContext
    discounts: bool
    max_cells: float
    seed: int
    scoring: Any
    class_weight: Any


def make_plan(parameters: dict[str, Any]) -> Plan:
    """From the parameters of an `EnsembleClassifier`."""
    context = FitContext.start(parameters["time_limit"], parameters["progress"])
    _check_parameters(parameters)
    seed = int(draw_numpy_generator(parameters["random_state"]).randint(2**31 - 1))

    def copied(stage: Any) -> Any:
        """With its unset seeds set, if the classifier has one."""
        copy = clone_model(stage)
        if parameters["random_state"] is not None and isinstance(copy, BaseEstimator):
            set_seeds(copy, seeds_from(np.random.RandomState(seed)))
        return copy

    offer, max_cells, discounts = blend_candidates, np.inf, False
    if _is(parameters["pool"], "auto"):
        offer = family_candidates
        max_cells = max(context.seconds_left * _CELLS_PER_SECOND, _MIN_CELLS)
        pool: Pool = FamilyPool(
            parameters["effort"],
            compact=bool(parameters["compact"]),
            encoder=parameters["encoder"],
            deadline=context.within(_POOL_SHARE_OF_TIME * context.seconds_left).deadline,
            progress=context.progress,
            random_state=seed,
        )
    elif _is(parameters["pool"], "precomputed"):
        pool = PredictionPool(parameters["classes"])
    else:
        pool = copied(as_pool(parameters["pool"]))
        discounts = pool.learns_from_rows
    selector, fusion = (
        None if _is(stage, "auto") else Named.given(None if stage is None else copied(stage))
        for stage in (parameters["selector"], parameters["fusion"])
    )

    def candidates(outputs: Outputs) -> list[Candidate]:
        offered = offer(outputs, parameters["scoring"], seed)
        filled = [Candidate(selector or c.selector, fusion or c.fusion) for c in offered]
        return list({candidate.name: candidate for candidate in filled}.values())

    fixed = Candidate(selector, fusion) if selector and fusion else None
    return Plan(
        pool=pool,
        kind=_kind_for(fixed),
        candidates=candidates,
        fixed=fixed,
        context=context,
        discounts=discounts,
        max_cells=max_cells,
        seed=seed,
        scoring=parameters["scoring"],
        class_weight=parameters["class_weight"],
    )


def stand_in_pool(pool: Any) -> Pool | None:
    """A pool that accepts the same input as this value of the parameter, if it is valid."""
    if isinstance(pool, str):
        return {"auto": FamilyPool(), "precomputed": PredictionPool()}.get(pool)
    return as_pool(pool) if is_pool(pool) else None


def _kind_for(fixed: Candidate | None) -> Kind:
    stages = [] if fixed is None else [fixed.selector.stage, fixed.fusion.stage]
    reads_votes = stages and all(s is None or s.input_kind == "votes" for s in stages)
    return "votes" if reads_votes else "probabilities"


def _check_parameters(parameters: dict[str, Any]) -> None:
    pool, selector, fusion = (parameters[name] for name in ("pool", "selector", "fusion"))
    if not (_is(pool, "auto") or _is(pool, "precomputed") or is_pool(pool)):
        raise ValueError(
            f'pool must be "auto", "precomputed" or a pool from pyeoc.pools; got {pool!r}. Wrap '
            "scikit-learn classifiers in EstimatorPool."
        )
    if not (_is(selector, "auto") or selector is None or _is_stage(selector, "fit")):
        raise ValueError(
            f'selector must be "auto", None or one from pyeoc.selection; got {selector!r}.'
        )
    if not (_is(fusion, "auto") or _is_stage(fusion, "predict_proba")):
        raise ValueError(
            f'fusion must be "auto" or a rule from pyeoc.fusion; got {fusion!r}. Wrap a '
            "scikit-learn classifier in Stacking."
        )
    check_choice("effort", parameters["effort"], EFFORTS)
    encoder = parameters["encoder"]
    if encoder is not None and not isinstance(encoder, ColumnEncoder):
        raise ValueError(f"encoder must be None or a ColumnEncoder; got {encoder!r}.")
    if (check_flag("compact", parameters["compact"]) or encoder) and not _is(pool, "auto"):
        raise ValueError('compact and encoder shape the "auto" pool, and cannot change another.')


def _is(stage: Any, word: str) -> bool:
    return isinstance(stage, str) and stage == word


def _is_stage(stage: Any, method: str) -> bool:
    return hasattr(stage, "input_kind") and hasattr(stage, method)
