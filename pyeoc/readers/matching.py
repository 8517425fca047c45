"""A file's columns as the input of a model that was fitted on another file."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder, NumberEncoding
from pyeoc.preprocessing.categories import unseen_levels
from pyeoc.preprocessing.survey import Encoding
from pyeoc.preprocessing.tables import as_table
from pyeoc.readers.columns import as_numbers, check_finite
from pyeoc.readers.labels import as_classes, label_cells
from pyeoc.readers.table import (
    Table,
    counted,
    map_texts,
    positional_name,
    text_columns,
    trim,
    trimmed,
)


def model_inputs(table: Table, model: Any, aside: Collection[str | None] = ()) -> Any:
    """The columns that `model` was fitted on, in its order, each read as the model learnt it.

    They are matched by name; where either side has no names, by position among those not `aside`.
    If the model takes no gaps, rows without any value are taken out of `table`.
    """
    if has_names := hasattr(model, "feature_names_in_"):
        names = list(model.feature_names_in_)
    elif hasattr(model, "n_features_in_"):
        names = [positional_name(i + 1) for i in range(model.n_features_in_ * table.depth)]
    else:
        raise ValueError("The model does not say which columns it was fitted on.")
    if (encoder := _column_encoder(model)) is None:
        X = _unencoded(table, _sources(table, names, aside), model)
    else:
        unused = [names[position] for position in encoder.left_out_]
        X = _for_encoder(table, _sources(table, names, aside, unused), encoder)
    if table.depth > 1:
        return X.to_numpy().reshape(len(X), -1, table.depth)
    return X.set_axis(names, axis=1).reset_index(drop=True) if has_names else X.to_numpy()


def true_labels(table: Table, column: str, classes: NDArray[Any]) -> pd.Series:
    """The labels of the rows that have one."""
    labels = as_classes(label_cells(table, column).dropna(), classes)
    if not labels.isin(classes).any():
        raise ValueError(f"{column!r} holds none of the model's classes ({show_labels(classes)}).")
    if len(new := labels[~labels.isin(classes)].unique()):
        table.notes.append(f"Labels that the model never saw: {show_labels(new)}.")
    return labels


def _column_encoder(model: Any) -> ColumnEncoder | None:
    while model is not None and not isinstance(model, ColumnEncoder):
        model = model[0] if isinstance(model, Pipeline) else getattr(model, "encoder_", None)
    return model


def _sources(
    table: Table, names: list[str], aside: Collection[str | None], optional: Sequence[str] = ()
) -> list[str]:
    """The table's column for each of the model's. `optional` ones are added if absent."""
    available = [name for name in table.frame.columns if name not in aside]
    unnamed_model = all(name.removeprefix("column_").isdecimal() for name in names)
    has_every_name = table.named and set(names) <= set(available)
    if table.sparse and unnamed_model:
        table.frame = table.frame.reindex(
            columns=table.frame.columns.union(names, sort=False), fill_value=0.0
        )
    elif (unnamed_model or not table.named) and len(available) == len(names) and not has_every_name:
        table.notes.append("Matched the columns by position.")
        return available
    else:
        matches = zip(optional, table.match_all(optional), strict=True)
        lacking = [name for name, match in matches if match is None]
        table.frame = table.frame.reindex(columns=[*table.frame.columns, *lacking])
    sources = table.match_all(names)
    if absent := [name for name, source in zip(names, sources, strict=True) if source is None]:
        if unnamed_model or not table.named:
            raise ParameterError(
                f"The model needs {counted(len(names), 'column')} and the file has "
                f"{len(available)}.",
                "There are no names to match; see {drop} and {target}.",
            )
        raise ValueError(f"The model needs columns that the file lacks: {show_labels(absent)}.")
    used = set(sources)
    if len(used) < len(sources):
        shared = next(source for source in sources if sources.count(source) > 1)
        raise ValueError(f"{shared!r} matches several of the model's columns; name it exactly.")
    if unused := [name for name in available if name not in used]:
        table.notes.append(f"Not used by the model: {show_labels(unused)}.")
    return [source for source in sources if source is not None]


def _unencoded(table: Table, sources: list[str], model: Any) -> pd.DataFrame:
    pool = getattr(model, "pool_", model)
    tags = get_tags(pool).input_tags
    if tags.categorical or not tags.allow_nan:
        _refuse_gaps(table, sources)
    frame = table.frame[sources].copy(deep=False)
    if getattr(pool, "fitted_kind_", "votes" if tags.categorical else None) == "votes":
        texts = table.as_text(sources) if model.classes_.dtype.kind in "OU" else frame
        return pd.DataFrame({name: as_classes(texts[name], model.classes_) for name in sources})
    for name in text_columns(frame):
        frame[name] = as_numbers(table, name)
    check_finite(table, frame)
    # Probabilities of 0 and 1 must not pass for votes.
    return frame.astype(np.float64) if tags.categorical else frame


def _refuse_gaps(table: Table, sources: list[str]) -> None:
    if not table.frame[sources].isna().any(axis=None):
        return
    filled = table.frame.notna().any(axis=1)
    if filled.any() and not filled.all():
        table.frame = table.frame[filled]
        table.notes.append(f"No prediction for {counted((~filled).sum(), 'empty row')}.")
    if (gaps := table.frame[sources].isna()).any(axis=None):
        raise ParameterError(
            f"A value is missing ({table.first_flag(gaps)}), and this model takes no gaps.",
            "Fill it in or, if it is a feature, fit the model again with {missing:impute}.",
        )


def _for_encoder(table: Table, sources: list[str], encoder: ColumnEncoder) -> pd.DataFrame:
    frame = table.frame[sources].copy(deep=False)
    if not table.is_typed:
        _restore_text(table, frame, {sources[i]: e for i, e in encoder.encodings_.items()})
    cells = as_table(frame)
    for i, encoding in encoder.encodings_.items():
        new = isinstance(encoding, CategoryEncoding) and unseen_levels(encoding, cells.column(i))
        if new:
            table.notes.append(f"New in {sources[i]!r}: {show_labels(new)}.")
    return frame


def _restore_text(table: Table, frame: pd.DataFrame, encodings: dict[str, Encoding]) -> None:
    """Put back the written cells, where parsing or tidying them could hide what the model knows."""
    levels = {n: set(e.levels) for n, e in encodings.items() if isinstance(e, CategoryEncoding)}
    unsure = [name for name in levels if _may_lose_levels(table, name, levels[name])]
    # The encoder reads these columns' decimal commas itself.
    commas = [n for n, e in encodings.items() if isinstance(e, NumberEncoding) and e.decimal == ","]
    written = table.as_written([*unsure, *commas])
    for name in unsure:
        frame[name] = map_texts(written[name], partial(_level, table, levels[name]))
    for name in commas:
        frame[name] = trimmed(written[name], table.missing_marks)


def _may_lose_levels(table: Table, name: str, levels: set[str]) -> bool:
    """Whether the column was parsed, or one of the model's levels would be tidied when read."""
    is_text = table.frame[name].dtype == "category"
    return not is_text or any(_level(table, (), level) != level for level in levels if level)


def _level(table: Table, levels: Collection[str], cell: str) -> str | None:
    """The cell as it is if that is a level, and else as it would be read for training."""
    text = cell if cell in levels else trim(table.missing_marks, cell)
    return text if text is None or text in levels else table.respell(text)
