"""Signs that fitted members were trained on the rows that are meant to choose among them."""

import warnings
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, NuSVC

from pyeoc._rows import count_rows, take_columns, take_rows
from pyeoc.outputs import Codes, Outputs
from pyeoc.pools.ensembles import peel
from pyeoc.pools.member_pool import is_tree
from pyeoc.pools.members import Member, in_fitted_form
from pyeoc.splitting.duplicates import hash_rows

_ADVICE = (
    "Selection and fusion would favour the members that overfit most: use held-out rows. If "
    "these are held out, pass check_unseen=False to from_fitted."
)
MEMBERS_EXAMINED = 8
# Fewer coincidences than this could be chance.
_ENOUGH_EVIDENCE = 12
_ROWS_LOOKED_UP = 64


class SeenRowsWarning(UserWarning):
    """Fitted members score so well that they were probably trained on these rows."""


def fingerprints(X: Any) -> NDArray[np.uint64]:
    """One hash per row, the same for float32 as for float64."""
    return hash_rows(X, np.float32)


def refuse_known(X: Any, training_hashes: NDArray[np.uint64]) -> None:
    """Refuse more training rows than the repeats within the training set would explain."""
    seen = np.isin(fingerprints(X), training_hashes)
    singles = (np.unique(training_hashes, return_counts=True)[1] == 1).sum()
    repeat_rate = 1 - singles / len(training_hashes)
    noise = np.sqrt(repeat_rate * (1 - repeat_rate) * (1 / len(seen) + 2 / len(training_hashes)))
    if seen.mean() > repeat_rate + 4 * noise + max(0.02, 2 / len(seen)):
        _refuse(f"{seen.sum():,} of these {len(seen):,} rows are in X_train.")


def refuse_proven(members: list[Member], X: Any, drawn_rows: dict[str, NDArray[np.intp]]) -> None:
    """Refuse rows that trees, a neighbour search or an SVM can show to be their training set."""
    shared_evidence = []
    for member in members[:MEMBERS_EXAMINED]:
        transformers, model = peel(member.estimator)
        if not (is_tree(model) or isinstance(model, KNeighborsClassifier | SVC | NuSVC)):
            continue
        rows = take_columns(X, member.features)
        drawn = drawn_rows.get(member.name) if is_tree(model) else None
        if drawn is not None:
            if drawn[-1] >= count_rows(rows):
                continue
            rows = take_rows(rows, drawn)
        for transformer in transformers:
            rows = transformer.transform(in_fitted_form(rows, transformer))
        evidence = _coincidences(model, in_fitted_form(rows, model))
        if evidence >= _ENOUGH_EVIDENCE:
            _refuse(f"Member {member.name} was trained on these very rows.")
        # Small trees prove it together, if each had its own draw of the rows.
        if drawn is not None and len(drawn) < count_rows(X):
            shared_evidence.append(evidence)
    if all(shared_evidence) and sum(shared_evidence) >= _ENOUGH_EVIDENCE:
        _refuse("The trees were trained on these very rows.")


def warn_if_too_good(outputs: Outputs, codes: Codes) -> None:
    wrong = outputs.votes != codes[:, None]
    errors, n_samples = wrong.sum(axis=0), len(codes)
    # Copies of a row with different labels keep even a memorising member from a perfect score.
    allowed = n_samples // 500
    stands_out = n_samples >= 30 and np.median(errors) >= n_samples / 5
    if errors.min() <= allowed and (n_samples >= 100 or stands_out):
        who, n_wrong = f"Member {outputs.member_names[errors.argmin()]}", errors.min()
    else:
        who, n_wrong = "The majority", (2 * wrong.sum(axis=1) >= outputs.n_members).sum()
        if n_wrong > allowed or n_samples < 100:
            return
    warnings.warn(
        f"{who} is right on {n_samples - n_wrong:,} of {n_samples:,} rows, as if it had seen them "
        f"in training. {_ADVICE}",
        SeenRowsWarning,
        stacklevel=4,
    )


def _refuse(evidence: str) -> NoReturn:
    raise ValueError(f"{evidence} Fitted members need rows that they have not seen. {_ADVICE}")


def _coincidences(model: Any, rows: Any) -> int:
    """How many things about the model are as they would be if these rows had trained it."""
    if is_tree(model):
        return _filled_leaves(model, rows)
    if hasattr(rows, "tocsr"):
        return 0
    if isinstance(model, KNeighborsClassifier):
        return _own_neighbors(model, rows)
    return _held_support_vectors(model, np.asarray(rows))


def _filled_leaves(tree: Any, rows: Any) -> int:
    """The leaves beyond one per class, if each receives as many rows as it did in training."""
    sizes, leaves = tree.tree_.n_node_samples, tree.tree_.children_left < 0
    if count_rows(rows) != sizes[0]:
        return 0
    received = np.bincount(tree.apply(rows), minlength=len(sizes))
    filled = np.array_equal(received[leaves], sizes[leaves])
    return max(0, int(leaves.sum()) - len(tree.classes_)) if filled else 0


def _own_neighbors(model: Any, rows: Any) -> int:
    """The rows of a sample that the model stores at their own positions, if nearly all are."""
    if count_rows(rows) != model.n_samples_fit_ or model.metric == "precomputed":
        return 0
    sample = np.arange(0, count_rows(rows), max(1, count_rows(rows) // _ROWS_LOOKED_UP))
    nearest = model.kneighbors(take_rows(rows, sample), 1, return_distance=False)[:, 0]
    distinct = len(np.unique(fingerprints(take_rows(rows, sample))))
    stored = min(distinct, int((nearest == sample).sum()))
    return stored if stored >= 0.9 * len(sample) else 0


def _held_support_vectors(model: Any, rows: NDArray[Any]) -> int:
    vectors = model.support_vectors_
    held = (
        rows.shape == tuple(model.shape_fit_)
        and isinstance(vectors, np.ndarray)
        and np.array_equal(rows[model.support_], vectors)
    )
    return len(np.unique(vectors, axis=0)) if held else 0
