"""The study from start to end."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import check_array, indexable

from pyeoc import _core
from pyeoc._checks import check_count, draw_seed
from pyeoc._estimators import set_seeds
from pyeoc._progress import announce
from pyeoc._rows import take_rows
from pyeoc.outputs import encode_outputs, encode_target
from pyeoc.outputs.labels import show_labels
from pyeoc.pools.base import Pool
from pyeoc.selection import GeneticSelector
from pyeoc.splitting.dependence import group_copies
from pyeoc.study.catalogue import make_pool, named_objectives, named_rules
from pyeoc.study.design import Design
from pyeoc.study.parts import baselines, parts_of_outputs, parts_of_pool
from pyeoc.study.recommendation import recommend
from pyeoc.study.replications import run_searches, score_ensembles
from pyeoc.study.result import StudyResult
from pyeoc.study.split import DEFAULT_SIZES, PAPER_SIZES, Sizes, Split, split_rows

_SIZES_WITHOUT_TRAINING = (0.2, 0.3, 0.25)


def run_study(
    X: Any,
    y: ArrayLike,
    *,
    pool: Pool | str | None = None,
    objectives: Iterable[str] | Mapping[str, Any] | None = None,
    rules: Iterable[str] | Mapping[str, Any] | None = None,
    n_replications: int = 30,
    selector: Any = None,
    split: Sizes | str | None = None,
    shuffle: bool = True,
    groups: ArrayLike | None = None,
    keep_copies_together: bool = True,
    preprocessor: Any = None,
    classes: ArrayLike | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
    random_state: Any = 0,
) -> StudyResult:
    """Prune one pool by every objective, fuse by every rule, and score each result on test rows.

    Parameters
    ----------
    X, y : features and labels; with `pool="precomputed"`, members' votes or probabilities.
    pool : any pool, or "precomputed"
        By default, 100 1-NN members in random subspaces.
    objectives : list of names, or dict from a name to an objective. By default the paper's 21.
    rules : list of names in `RULES`, or dict from a name to a rule. By default the paper's 4.
    n_replications : int
        A replication reseeds the search and keeps the pool.
    selector : the search, whose objective and seed are replaced. By default `GeneticSelector()`.
    split : 3 or 4 counts or shares (see `split_rows`), or "paper"
        "paper" is 5,000, 10,000, 10,000 and the rest, unshuffled.
    shuffle, groups : see `split_rows`.
    keep_copies_together : bool
        Whether copies of a row stay in one part of a shuffled split.
    preprocessor : a transformer of X, fitted on the training rows, optional.
    classes : all labels, in the order of precomputed probabilities. By default, the sorted labels.
    n_jobs : joblib's workers for searches and scoring. The result does not depend on them.
    progress : bool
        Whether to report on standard error.
    random_state : seeds the split, the searches, and a pool that has no seed.
    """
    codes, listed = encode_target(y, classes)
    labels, seed = listed[codes], draw_seed(random_state)
    members = _seeded_pool(pool, X, seed)
    if members is None and preprocessor is not None:
        raise ValueError("A preprocessor applies to features, not to precomputed outputs.")
    sizes, shuffle = _resolve_split(split, shuffle, members)
    design = Design(
        pool=members,
        preprocessor=preprocessor,
        objectives=named_objectives(objectives),
        rules=named_rules(rules),
        n_replications=check_count("n_replications", n_replications),
        sizes=sizes,
        shuffle=shuffle,
        grouped=groups is not None,
        keep_copies_together=keep_copies_together and members is not None,
        seed=seed,
    )
    n_searches = design.n_replications * len(design.objectives)
    _core.require_memory(n_searches * 500.0 * (4 + len(design.rules)), f"{n_searches:,} searches")

    X = X if members is None else indexable(X, labels)[0]
    linked = group_copies(X, codes, groups) if design.keep_copies_together else groups
    rows = split_rows(
        labels, sizes, shuffle=shuffle, groups=linked if shuffle else groups, random_state=seed
    )
    _check_classes(labels, rows, shuffle)
    if members is None:
        parts = parts_of_outputs(*encode_outputs(X, labels, classes), rows)
    else:
        announce(f"Running the pool on {len(labels):,} rows.", progress)
        X = _encoded(preprocessor, X, labels, rows)
        parts = parts_of_pool(clone(members), X, labels, rows, design.kind, linked, classes)

    search = GeneticSelector() if selector is None else selector
    seeds = np.random.SeedSequence(seed).generate_state(design.n_replications).tolist()
    ensembles = run_searches(parts, search, design.objectives, seeds, n_jobs, progress)
    runs = score_ensembles(parts, design.rules, ensembles, n_jobs, progress)
    return StudyResult(
        runs,
        baselines(parts),
        *recommend(runs, ensembles, design.rules, parts),
        ensembles=ensembles,
        member_names=parts.member_names,
        classes=parts.classes,
        split=rows,
        validation=parts.validation,
        design=design,
    )


def _seeded_pool(pool: Any, X: Any, seed: int) -> Pool | None:
    if isinstance(pool, str) and pool == "precomputed":
        return None
    if pool is not None and not isinstance(pool, Pool):
        raise ValueError(f"pool must be a pyeoc pool or 'precomputed'; got {pool!r}.")
    if pool is None:
        pool = make_pool("knn", check_array(X, dtype=None, ensure_all_finite=False).shape[1])
    return set_seeds(clone(pool), count(seed))


def _resolve_split(split: Any, shuffle: bool, pool: Pool | None) -> tuple[Sizes, bool]:
    if isinstance(split, str) and split == "paper":
        return PAPER_SIZES, False
    if split is not None:
        return split, shuffle
    untrained = pool is None or getattr(pool, "prefitted", False)
    return _SIZES_WITHOUT_TRAINING if untrained else DEFAULT_SIZES, shuffle


def _check_classes(y: NDArray[Any], rows: Split, shuffle: bool) -> None:
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError(f"A study needs at least two classes; y has only {show_labels(classes)}.")
    absent = np.setdiff1d(classes, y[rows.train])
    if not shuffle and len(absent):
        raise ValueError(
            f"The first {len(rows.train):,} rows lack the classes {show_labels(absent)}. If the "
            "rows are sorted by class, shuffle them."
        )


def _encoded(preprocessor: Any, X: Any, y: NDArray[Any], rows: Split) -> Any:
    if preprocessor is None:
        return X
    return clone(preprocessor).fit(take_rows(X, rows.train), y[rows.train]).transform(X)
