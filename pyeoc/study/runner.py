"""The study from start to end."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_array, indexable

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_weights, draw_seed
from pyeoc._estimators import set_seeds
from pyeoc._progress import announce
from pyeoc._rows import take_rows
from pyeoc._types import Floats, Seed
from pyeoc.fusion import Rule
from pyeoc.outputs import LabelledOutputs, align_rows, encode_outputs, encode_target
from pyeoc.outputs.labels import show_labels
from pyeoc.pools import PoolLike, as_pool, is_pool
from pyeoc.selection import GeneticSelector, ObjectiveLike, Selector
from pyeoc.splitting.dependence import CHECKS, find_dependence
from pyeoc.study.catalogue import WHOLE_POOL, Listed, make_pool, named_objectives, named_rules
from pyeoc.study.design import Design
from pyeoc.study.measurement import SCORE_TITLES, named_scores
from pyeoc.study.parts import Parts, baselines, majority_answers, parts_of_pool
from pyeoc.study.recommendation import recommend
from pyeoc.study.replications import run_searches, score_ensembles
from pyeoc.study.result import StudyResult
from pyeoc.study.split import DEFAULT_SIZES, PAPER_SIZES, Sizes, Split, split_dependent_rows

_SIZES_WITHOUT_TRAINING = (0.2, 0.3, 0.25)


def run_study(
    X: Any,
    y: ArrayLike,
    *,
    pool: PoolLike | str | None = None,
    objectives: Listed[ObjectiveLike] | None = None,
    rules: Listed[Rule] | None = None,
    n_replications: int = 30,
    selector: Selector | None = None,
    split: Sizes | str | None = None,
    shuffle: bool = True,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    dependence: str = "auto",
    keep_copies_together: bool = True,
    preprocessor: Any = None,
    classes: ArrayLike | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
    random_state: Seed = 0,
) -> StudyResult:
    """Prune one pool by every objective, fuse by every rule, and score each result on test rows.

    Parameters
    ----------
    X : table of shape (n_samples, n_features)
        Whatever the pool takes. With ``pool="precomputed"``, the members' out-of-sample votes or
        probabilities.
    y : array-like of shape (n_samples,)
        The labels.
    pool : pool or "precomputed", default=None
        Any pool, your own included. None is 100 nearest-neighbour members, each on half the
        features that reach it, capped at 32 or at a fifth of them, whichever is more.
    objectives : list or dict, default=None
        Names from `pyeoc.selection.OBJECTIVES`, metric functions, diversity measures and objective
        objects, in any mixture. A dict gives them names of your own. None is the paper's 21.
    rules : list or dict, default=None
        Names from `RULES` and fusion rules, in any mixture, or a dict that names them. The first
        with the whole pool is the ensemble to beat. None is MAJ, NB, PCM-MAJ and PCM-SUM.
    n_replications : int, default=30
        The searches for each objective. Each has its own seed, and all share the pool and split.
    selector : selector, default=None
        The search, whose `objective` and `random_state` are replaced. None is `GeneticSelector()`.
    split : sequence of 3 or 4 int or float, or "paper", default=None
        The sizes of the parts, as for `split_rows`. None is (0.4, 0.2, 0.2), or (0.2, 0.3, 0.25)
        if no member needs training. "paper" is 5,000, 10,000, 10,000 and the rest, exactly as the
        rows come.
    shuffle : bool, default=True
        False makes the parts follow the rows' order.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group stay in one part, and count as one observation in intervals and tests.
    sample_weight : array-like of shape (n_samples,), default=None
        Each row's weight in training, searching and scoring.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        What other rows to hold out together, as for `pyeoc.splitting.find_dependence`. Nothing is
        looked for in precomputed outputs.
    keep_copies_together : bool, default=True
        False is the same as ``dependence="none"``.
    preprocessor : transformer, default=None
        It is fitted on the training rows, and applied to `X` before the pool. For a table with text
        or gaps, pass `pyeoc.preprocessing.TableEncoder()`.
    classes : array-like, default=None
        All the labels, in the order of precomputed probabilities. None sorts those of `y`.
    n_jobs : int, default=None
        The number of joblib's workers for searching and scoring. The result does not depend on it.
    progress : bool, default=False
        Whether to report on standard error.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the split, the searches, and a pool that has no seed.

    Returns
    -------
    result : StudyResult
        Every run's accuracy, the baselines and a recommendation.

    References
    ----------
    .. [1] A. H.-R. Ko, R. Sabourin and A. de S. Britto Jr., "Evolving ensemble of classifiers
       in random subspace", GECCO, 2006.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.fusion import DecisionTemplates
    >>> from pyeoc.study import run_study
    >>> X, y = load_wine(return_X_y=True)
    >>> rules = ["MAJ", DecisionTemplates()]
    >>> table = run_study(X, y, objectives=["vote_error"], rules=rules, n_replications=2).table()
    >>> table.index.tolist(), table.columns.tolist()
    (['whole_pool', 'vote_error'], ['MAJ', 'DecisionTemplates'])
    """
    X, y, sample_weight, groups = align_rows(X, y, sample_weight, groups)
    codes, listed = encode_target(y, classes)
    labels, seed = listed[codes], draw_seed(random_state)
    weights = check_weights("sample_weight", sample_weight, len(codes))
    by_objective, by_rule = named_objectives(objectives), named_rules(rules)
    n_replications = check_count("n_replications", n_replications)
    n_searches = n_replications * len(by_objective)
    _core.require_memory(n_searches * 500.0 * (4 + len(by_rule)), f"{n_searches:,} searches")
    selector = _checked_selector(selector)
    precomputed = _is_precomputed(pool, preprocessor)
    X = X if precomputed else indexable(X, labels)[0]

    untrained = precomputed or getattr(pool, "prefitted", False)
    sizes, shuffle = _resolve_split(split, shuffle, untrained)
    check = _resolve_dependence(dependence, keep_copies_together, precomputed, sizes)
    found = find_dependence(codes if precomputed else X, codes, groups, check=check)
    rows = split_dependent_rows(encode_target(labels)[0], sizes, shuffle, groups, found, seed)
    if found.weights is not None:
        weights = found.weights if weights is None else weights * found.weights
    _check_split(labels, weights, rows, shuffle)
    if preprocessor is not None:
        X = clone(preprocessor).fit(take_rows(X, rows.train), labels[rows.train]).transform(X)

    design = Design(
        pool=None if precomputed else _seeded_pool(pool, X, seed),
        preprocessor=preprocessor,
        objectives=by_objective,
        rules=by_rule,
        n_replications=n_replications,
        sizes=sizes,
        shuffle=shuffle,
        grouped=groups is not None,
        weighted=sample_weight is not None,
        dependence=check,
        dependence_found=found.description,
        reweighted=found.weights is not None,
        seed=seed,
    )
    if design.pool is None:
        outputs = LabelledOutputs(*encode_outputs(X, y, classes), weights, found.groups)
        holdout, search, validation, test = map(outputs.take, rows)
        parts = Parts(holdout, search, validation, test)
    else:
        announce(f"Running the pool on {len(labels):,} rows.", progress)
        fresh = clone(as_pool(design.pool))
        parts = parts_of_pool(fresh, X, labels, weights, found, rows, design.kind, classes)
    return _search_and_score(design, parts, rows, selector, n_jobs, progress)


def _search_and_score(
    design: Design,
    parts: Parts,
    split: Split,
    selector: Selector,
    n_jobs: int | None,
    progress: bool,
) -> StudyResult:
    seeds = np.random.SeedSequence(design.seed).generate_state(design.n_replications).tolist()
    ensembles = run_searches(parts, selector, design.objectives, seeds, n_jobs, progress)
    runs, validation = score_ensembles(parts, design.rules, ensembles, n_jobs, progress)
    chosen, smallest, plain = recommend(runs, validation, ensembles, design.rules, parts)
    scores = {
        name: {score: getattr(choice, score) for score in SCORE_TITLES}
        for name, choice in [("recommended", chosen), ("smallest", smallest), (WHOLE_POOL, plain)]
    } | {"majority": named_scores(parts.test, majority_answers(parts))}
    return StudyResult(
        runs,
        baselines(parts),
        chosen,
        smallest,
        scores=pd.DataFrame.from_dict(scores, orient="index"),
        ensembles=ensembles,
        member_names=parts.test.outputs.member_names,
        classes=parts.test.outputs.classes,
        split=split,
        validation=parts.validation,
        design=design,
    )


def _checked_selector(selector: Selector | None) -> Selector:
    if selector is None:
        return GeneticSelector()
    if "objective" not in getattr(selector, "get_params", dict)():
        raise ValueError(
            "A study sets its selector's `objective`, so it needs one with that parameter, such as "
            f"GreedySelector(); got {selector!r}."
        )
    return selector


def _is_precomputed(pool: Any, preprocessor: Any) -> bool:
    if pool is None or is_pool(pool):
        return False
    if not isinstance(pool, str) or pool != "precomputed":
        raise ValueError(f"pool must be a pool or 'precomputed'; got {pool!r}.")
    if preprocessor is not None:
        raise ValueError("A preprocessor applies to features, not to precomputed outputs.")
    return True


def _seeded_pool(pool: Any, X: Any, seed: int) -> PoolLike:
    if pool is None:
        pool = make_pool("knn", check_array(X, dtype=None, ensure_all_finite=False).shape[1])
    copy = clone(pool, safe=False)
    return set_seeds(copy, count(seed)) if hasattr(copy, "get_params") else copy


def _resolve_dependence(
    dependence: str, keep_copies_together: bool, precomputed: bool, sizes: Sizes
) -> str:
    if check_choice("dependence", dependence, CHECKS) in ("auto", "none"):
        looks = keep_copies_together and not precomputed and sizes is not PAPER_SIZES
        return dependence if looks else "none"
    if precomputed or not keep_copies_together:
        raise ValueError(
            f"dependence={dependence!r} needs features, and keep_copies_together=True. For "
            "precomputed outputs, pass groups."
        )
    return dependence


def _resolve_split(split: Any, shuffle: bool, untrained: bool) -> tuple[Sizes, bool]:
    if isinstance(split, str) and split == "paper":
        return PAPER_SIZES, False
    if split is not None:
        return split, shuffle
    return _SIZES_WITHOUT_TRAINING if untrained else DEFAULT_SIZES, shuffle


def _check_split(y: NDArray[Any], weights: Floats | None, rows: Split, shuffle: bool) -> None:
    if weights is not None and not all(part.any() for part in rows.take(weights)):
        raise ValueError("sample_weight is zero for all the rows of one part of the split.")
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError(f"A study needs at least two classes; y has only {show_labels(classes)}.")
    absent = np.setdiff1d(classes, y[rows.train])
    if not shuffle and len(absent):
        raise ValueError(
            f"The first {len(rows.train):,} rows lack the classes {show_labels(absent)}. If the "
            "rows are sorted by class, shuffle them."
        )
