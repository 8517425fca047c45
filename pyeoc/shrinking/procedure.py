"""`shrink`: from a large model and its training rows to a small model."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.exceptions import NotFittedError

from pyeoc import _core
from pyeoc._checks import check_count, draw_numpy_generator
from pyeoc._errors import ParameterError, prefixed
from pyeoc._estimators import peel
from pyeoc._features import check_target
from pyeoc._rows import as_indexable, count_rows
from pyeoc.outputs import Codes, align_rows
from pyeoc.shrinking.budget import Budget, tree_sizes
from pyeoc.shrinking.classifier import ShrunkClassifier
from pyeoc.shrinking.imported import Rows
from pyeoc.shrinking.importing import find_importer
from pyeoc.shrinking.matching import Floats, Leaves, choose_trees, fit_leaves, probabilities_of
from pyeoc.shrinking.rounds import reweighted
from pyeoc.shrinking.synthetic import mixed_rows
from pyeoc.shrinking.teacher import Teacher, make_teacher
from pyeoc.splitting import sample_rows
from pyeoc.trees.additive import AdditiveTrees, Matrix

# Limits on the sample of training rows. It has at least _MIN_ROWS, however wide they are.
_MAX_TRAINING_ROWS = 200_000
_MAX_TRAINING_CELLS = 30_000_000
_MIN_ROWS = 4000
# Choosing and refitting take time in proportion to rows times trees times outputs.
_WORK = 15_000_000
# They take memory in proportion to rows times trees.
_MAX_PATHS = 40_000_000
# The ridge on the leaves.
_PENALTY = 3.0
# A file from `pyeoc.save` is larger than a pickle: it has an archive's entries, and holds text.
_FILE_BYTES = 5000
_FILE_FACTOR = 1.3


def shrink(
    model: Any,
    X: Rows,
    y: ArrayLike | None = None,
    *,
    max_members: int | None = None,
    max_bytes: int | None = None,
    random_state: int | np.random.RandomState | np.random.Generator | None = None,
) -> ShrunkClassifier:
    """Keep a few of a forest's or a booster's trees, and refit them to answer as the whole does.

    The large model labels its training rows, and many synthetic rows made by swapping cells
    between near ones. Trees are chosen one by one to match those probabilities, and then all their
    leaves are refitted together. No held-out rows are needed, and `model` is left as it is.

    Parameters
    ----------
    model : fitted classifier
        A random forest, extra trees, bagged decision trees, gradient boosting or histogram
        gradient boosting from scikit-learn, or a classifier or `Booster` from LightGBM or XGBoost.
        It may be the last step of a Pipeline, or the best model of a search. Encoders, imputers
        and scalers are folded into the trees; other steps are kept.
    X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
        The training rows, as the model takes them. A level that they lack counts as unseen.
    y : array of shape (n_samples,), default=None
        The training labels. With them, copies of a booster are cross-validated on the training
        rows, and the rounds that overfit get less weight. That takes up to five times as long as
        the booster took to train, and about as long on 20,000 rows or more. Without them, a
        booster is imitated as it is. They also keep rare classes in the sample from a very large X.
    max_members : int, default=None
        The most trees to keep. A booster has one tree for each round and class (one in all for
        two classes), but every kept tree serves all the classes.
    max_bytes : int, default=None
        The largest size of the result, as a pickle or as a file from `pyeoc.save`. At least one
        of the two limits must be given.
    random_state : None, int, RandomState or Generator, default=None
        Seeds the synthetic rows.

    Returns
    -------
    ShrunkClassifier
        A fitted classifier.

    Raises
    ------
    ValueError
        If the model is of another kind, if its trees do not give its own probabilities on `X`,
        or if not one tree fits in `max_bytes`.

    References
    ----------
    C. Bucila, R. Caruana and A. Niculescu-Mizil, "Model compression", KDD, 2006.

    S. Ren, X. Cao, Y. Wei and J. Sun, "Global refinement of random forest", CVPR, 2015.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from pyeoc.shrinking import shrink
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> forest = RandomForestClassifier(30, random_state=0).fit(X, y)
    >>> small = shrink(forest, X, y, max_members=5, random_state=0)
    >>> small.n_members_, small.agreement_ > 0.95
    (5, True)
    """
    if max_members is None and max_bytes is None:
        raise ParameterError("shrink needs a budget.", "Pass {max_members} or {max_bytes}.")
    max_trees = np.inf if max_members is None else check_count("max_members", max_members)
    byte_limit = np.inf if max_bytes is None else check_count("max_bytes", max_bytes, 1, 2**62)
    rng = draw_numpy_generator(random_state)
    steps, ensemble = peel(model)
    try:
        importer = find_importer(ensemble)
        X, y, _, _ = align_rows(X, y)
        X = as_indexable(X)
        codes = _codes_of(y, count_rows(X), getattr(ensemble, "classes_", None))
        sample = _training_sample(X, codes, rng)
        teacher = make_teacher(steps, ensemble, importer, X, sample)
    except NotFittedError:
        raise
    except ValueError as error:
        raise prefixed(f"Cannot shrink this {type(ensemble).__name__}: ", error) from error

    budget, whole = _budget(teacher, max_trees, byte_limit), teacher
    if y is not None and whole.imported.unfitted is not None:
        teacher = reweighted(whole, steps, X, codes, rng)
    members = _choose_members(teacher, budget, rng)
    kept = _refitted(teacher, teacher.trees.take(members), rng)
    return _assemble(teacher, kept, members, _agreement(whole, kept, rng))


def _codes_of(y: ArrayLike | None, n_rows: int, classes: ArrayLike | None) -> Codes:
    if n_rows < 2:
        raise ValueError(f"X must hold its training rows; got {n_rows}.")
    return np.zeros(n_rows, np.uint16) if y is None else check_target(y, n_rows, classes)[0]


def _training_sample(X: Rows, codes: Codes, rng: np.random.RandomState) -> NDArray[np.intp]:
    n_cells = X.nnz if sparse.issparse(X) else np.prod(getattr(X, "shape", len(codes)))
    affordable = _MAX_TRAINING_CELLS * len(codes) // max(n_cells, 1)
    max_rows = int(np.clip(affordable, _MIN_ROWS, _MAX_TRAINING_ROWS))
    rows, _ = sample_rows(codes, max_rows, rng)
    return rng.permutation(np.arange(len(codes)) if rows is None else rows)


def _budget(teacher: Teacher, max_trees: float, max_bytes: float) -> Budget:
    sizes = tree_sizes(teacher.trees, teacher.n_outputs)
    if np.isinf(max_bytes):
        return Budget(sizes, max_trees, max_bytes)
    empty = _assemble(teacher, teacher.trees.take([]), [], 0.0)
    overhead = int(_FILE_FACTOR * len(pickle.dumps(empty))) + _FILE_BYTES
    if max_bytes < overhead + sizes.min():
        raise ParameterError(
            f"max_bytes must be at least {overhead + sizes.min()}, which this model's smallest "
            f"tree and the description of its columns take; got {max_bytes}.",
            parameter="max_bytes",
        )
    return Budget(sizes, max_trees, max_bytes - overhead)


def _choose_members(teacher: Teacher, budget: Budget, rng: np.random.RandomState) -> list[int]:
    trees = teacher.trees
    n_rows = _count_rows(teacher, trees, enough=30_000, per_leaf=20)
    leaves, targets = _labelled(teacher, trees, mixed_rows(teacher.rows, trees, n_rows, rng))
    leaves -= trees.leaf_starts[:-1, None].astype(np.int32)
    return choose_trees(leaves, np.diff(trees.leaf_starts), targets, budget)


def _refitted(teacher: Teacher, kept: AdditiveTrees, rng: np.random.RandomState) -> AdditiveTrees:
    n_rows = _count_rows(teacher, kept, enough=100_000, per_leaf=50)
    real = teacher.rows[: n_rows // 2]
    synthetic = mixed_rows(teacher.rows, teacher.trees, n_rows - real.shape[0], rng)
    leaves, targets = _labelled(teacher, kept, chain([real], synthetic))
    base, values = fit_leaves(leaves, len(kept.values), targets, _PENALTY)
    return replace(kept, base=base, values=values, tree_outputs=np.zeros_like(kept.tree_outputs))


def _count_rows(teacher: Teacher, trees: AdditiveTrees, enough: int, per_leaf: int) -> int:
    """How many rows to choose among `trees` on, or to refit them on."""
    n_real = teacher.rows.shape[0]
    affordable = min(enough, 40 * n_real, _WORK // (trees.n_trees * teacher.n_outputs))
    needed = per_leaf * len(trees.values) // trees.n_trees
    n_rows = max(_MIN_ROWS, min(max(affordable, needed), _MAX_PATHS // trees.n_trees))
    # A row has three numbers of four bytes for each tree, and about ten for each output.
    _core.require_memory(n_rows * (12.0 * trees.n_trees + 40 * teacher.n_outputs), "Shrinking")
    return n_rows


def _labelled(
    teacher: Teacher, trees: AdditiveTrees, batches: Iterable[Matrix]
) -> tuple[Leaves, Floats]:
    """The leaves that the rows reach in `trees`, and the large model's probabilities for them."""
    pairs = [(trees.leaves(rows), teacher.targets(rows)) for rows in batches]
    leaves, targets = zip(*pairs, strict=True)
    return np.hstack(leaves), np.vstack(targets)


def _agreement(teacher: Teacher, kept: AdditiveTrees, rng: np.random.RandomState) -> float:
    def codes(found: Floats) -> NDArray[Any]:
        return found[:, 0] > 0.5 if found.shape[1] == 1 else found.argmax(axis=1)

    agree = [
        codes(teacher.targets(rows)) == codes(probabilities_of(kept.raw_scores(rows)))
        for rows in mixed_rows(teacher.rows, teacher.trees, _MIN_ROWS, rng)
    ]
    return float(np.concatenate(agree).mean())


def _assemble(
    teacher: Teacher, trees: AdditiveTrees, members: list[int], agreement: float
) -> ShrunkClassifier:
    small = ShrunkClassifier()
    small.trees_, small.members_, small.agreement_ = trees, np.array(members, np.int32), agreement
    small.transformers_, small.encoder_ = teacher.transformers, teacher.encoder
    small.classes_ = teacher.imported.classes
    return small
