"""A large model as trees that split the user's own columns, checked against its predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyeoc import _core
from pyeoc._rows import take_rows
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.preprocessing.cells import UnusableValueError
from pyeoc.preprocessing.tables import as_table
from pyeoc.shrinking.classifier import encode
from pyeoc.shrinking.folding import UnfoldableError, encoder_of, fold
from pyeoc.shrinking.imported import ImportedModel, Rows, as_matrix, transformed
from pyeoc.shrinking.importing import Importer
from pyeoc.shrinking.matching import probabilities_of
from pyeoc.shrinking.probing import is_columnwise
from pyeoc.trees.additive import AdditiveTrees, Matrix

_MAX_CHECKED_ROWS = 5000
# XGBoost adds up its trees in float32.
_TOLERANCE = 1e-4
# Folding works on a dense copy. The steps that read a larger sparse matrix are kept instead.
_MAX_DENSIFIED_CELLS = 30_000_000


@dataclass(frozen=True)
class Teacher:
    """X goes through `transformers` and `encoder` to `trees`. `rows` are encoded training rows."""

    transformers: list[Any]
    encoder: ColumnEncoder
    trees: AdditiveTrees
    imported: ImportedModel
    rows: Matrix

    @property
    def n_outputs(self) -> int:
        """Two classes have one output, that of the second."""
        return 1 if len(self.imported.classes) == 2 else len(self.imported.classes)

    def targets(self, rows: Matrix) -> NDArray[np.float32]:
        """The large model's probabilities for encoded rows, with a column for each output."""
        sums = self.trees.raw_scores(rows)
        probabilities = probabilities_of(sums) if self.imported.is_booster else sums
        return probabilities[:, -self.n_outputs :].astype(np.float32)


def make_teacher(
    steps: list[Any], model: Any, importer: Importer, X: Rows, sample: NDArray[np.intp]
) -> Teacher:
    """Folds as many of the last `steps` into the model's trees as can be.

    `sample` has the rows of X from which to learn, in random order.
    """
    checked = sample[:_MAX_CHECKED_ROWS]
    unfoldable = [i for i, step in enumerate(steps) if not is_columnwise(step)]
    # The steps are kept if they cannot be folded after all: for example, if they tell None from
    # NaN, which the encoder does not, or drop a column that it cannot read.
    for n_kept in sorted({max(unfoldable, default=-1) + 1, len(steps)}):
        given, folded = transformed(steps[:n_kept], X), steps[n_kept:]
        imported = importer(model, transformed(folded, take_rows(given, checked)))
        try:
            encoder, trees = _on_columns(imported, folded, given)
        except (UnfoldableError, UnusableValueError):
            if n_kept == len(steps):
                raise
            continue
        rows = take_rows(given, sample)
        if not sparse.issparse(rows):
            _core.require_memory(32.0 * np.prod(rows.shape), "Shrinking on these rows")
        rows = as_matrix(encode(encoder, rows))
        teacher = Teacher(steps[:n_kept], encoder, trees, imported, rows)
        found = teacher.targets(rows[: len(checked)])
        errors = np.abs(found - imported.expected[:, -teacher.n_outputs :]).max(axis=1)
        if not (n_wrong := np.count_nonzero(~(errors <= _TOLERANCE))):
            return teacher
    raise ValueError(
        f"its trees do not give its own probabilities on {n_wrong} of {len(checked)} rows. It must "
        "average its trees' probabilities, or add up log odds: custom and one-vs-all objectives, "
        "and an initial estimator, do not. X must also have the columns and dtypes of training."
    )


def _on_columns(
    imported: ImportedModel, steps: list[Any], X: Rows
) -> tuple[ColumnEncoder, AdditiveTrees]:
    """An encoder of X, and trees that give on its output what the steps and the model give."""
    trees, read = imported.trees, imported.after(steps).read
    if not sparse.issparse(X):
        table = as_table(X)
        is_plain = imported.read is as_matrix and table.is_numeric.all() and not len(trees.levels)
        if is_plain and not steps:
            return encoder_of(table, {}, []), trees
        return fold(trees, read, X)
    if not steps:
        return encoder_of(as_table(X[:1].toarray()), {}, []), trees
    if X.shape[0] * X.shape[1] > _MAX_DENSIFIED_CELLS:
        raise UnfoldableError("its sparse input is too large to be made dense.")
    return fold(trees, lambda rows: read(sparse.csr_matrix(rows)), X.toarray())
