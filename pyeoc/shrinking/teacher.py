"""A large model as trees that split the user's own columns, checked against its predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyeoc import _core
from pyeoc._rows import take_rows
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.preprocessing.tables import as_table
from pyeoc.shrinking.classifier import encode, transform
from pyeoc.shrinking.folding import UnfoldableError, encoder_of, fold
from pyeoc.shrinking.imported import ImportedModel, Rows, as_matrix
from pyeoc.shrinking.importing import Importer, count_mismatches, own_probabilities, with_base
from pyeoc.shrinking.probing import is_columnwise
from pyeoc.trees import AdditiveTrees

_MAX_CHECKED_ROWS = 5000


@dataclass(frozen=True)
class Teacher:
    """X goes through `transformers` and `encoder` to `trees`. `rows` are encoded training rows."""

    transformers: list[Any]
    encoder: ColumnEncoder
    trees: AdditiveTrees
    imported: ImportedModel
    rows: NDArray[np.float64]

    def targets(self, rows: NDArray[np.float64]) -> NDArray[np.float32]:
        """The large model's probabilities for encoded rows. Two classes get one column."""
        return self.imported.probabilities(self.trees.raw_scores(rows)).astype(np.float32)


def make_teacher(
    steps: list[Any], model: Any, importer: Importer, X: Rows, sample: NDArray[np.intp]
) -> Teacher:
    """Folds as many of the last `steps` into the model's trees as can be.

    `sample` has the rows of X from which to learn, in random order.
    """
    checked = sample[:_MAX_CHECKED_ROWS]
    model_input = take_rows(transformed(steps, X), checked)
    imported = importer(model, model_input)
    expected = own_probabilities(imported, model_input)
    first_foldable = max(
        (i + 1 for i, step in enumerate(steps) if not is_columnwise(step)), default=0
    )
    # Folding fails if a step tells apart what the encoder does not, such as None and NaN. The
    # steps are then kept.
    for n_kept in sorted({first_foldable, len(steps)}):
        given = transformed(steps[:n_kept], X)
        try:
            encoder, trees = _on_columns(imported, steps[n_kept:], given)
        except UnfoldableError:
            if n_kept == len(steps):
                raise
            continue
        _core.require_memory(32.0 * len(sample) * encoder.n_features_in_, "Shrinking on these rows")
        rows = encode(encoder, take_rows(given, sample))
        if imported.is_booster:
            trees = with_base(trees, rows[: len(checked)], expected)
        teacher = Teacher(steps[:n_kept], encoder, trees, imported, rows)
        if not (n_wrong := count_mismatches(teacher.targets(rows[: len(checked)]), expected)):
            return teacher
    raise ValueError(
        f"its trees do not give its own probabilities on {n_wrong} of {len(checked)} rows. It must "
        "average its trees' probabilities, or add up log odds: custom and one-vs-all objectives, "
        "and an initial estimator, do not. X must also have the columns and dtypes of training."
    )


def _on_columns(
    imported: ImportedModel, steps: list[Any], X: Rows
) -> tuple[ColumnEncoder, AdditiveTrees]:
    trees = imported.trees
    if sparse.issparse(X):
        if not steps:
            return encoder_of(as_table(X[:1].toarray()), {}, []), trees
        _core.require_memory(32.0 * X.shape[0] * X.shape[1], "Shrinking on these rows")
        return fold(
            trees,
            lambda rows: imported.read(transform(steps, sparse.csr_matrix(rows))),
            X.toarray(),
        )
    table = as_table(X)
    if not steps and not len(trees.levels) and table.is_numeric.all() and _reads_as_is(imported, X):
        return encoder_of(table, {}, []), trees
    return fold(trees, lambda rows: imported.read(transformed(steps, rows)), X)


def _reads_as_is(imported: ImportedModel, X: Rows) -> bool:
    """Histogram boosting moves categorical columns to the front, even if it never splits them."""
    few = take_rows(X, slice(_MAX_CHECKED_ROWS))
    return np.array_equal(imported.read(few), as_matrix(few), equal_nan=True)


def transformed(steps: list[Any], X: Rows) -> Rows:
    """The steps' output, as a pandas frame, a sparse matrix by rows or an array."""
    X = transform(steps, X)
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    return X.tocsr() if sparse.issparse(X) else np.asarray(X)
