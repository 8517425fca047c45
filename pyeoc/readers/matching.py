"""A file's columns as the input of a model that was fitted on another file."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import get_tags

from pyeoc.outputs.labels import show_labels
from pyeoc.preprocessing.one_hot import TableClassifier
from pyeoc.readers.columns import as_labels, as_numbers, check_finite
from pyeoc.readers.dataset import as_votes
from pyeoc.readers.table import Table, counted, positional_name, text_columns


def model_inputs(table: Table, model: Any, aside: Collection[str | None] = ()) -> Any:
    """The columns that `model` was fitted on, in its order and types. No row is left out.

    They are matched by name; where either side has no names, by position among those not `aside`.
    """
    fitted_names = getattr(model, "feature_names_in_", None)
    if fitted_names is None and not hasattr(model, "n_features_in_"):
        raise ValueError("The model does not say which columns it was fitted on.")
    names = (
        [positional_name(i + 1) for i in range(model.n_features_in_ * table.depth)]
        if fitted_names is None
        else list(fitted_names)
    )
    sources = _sources(table, names, aside)
    if _reads_votes(model):
        frame = table.frame[sources]
        _refuse_gaps(table, frame)
        X = as_votes(frame, table.depth, spelled=model.classes_.dtype.kind in "OU")
    else:
        X = _features(table, sources, model)
    if isinstance(X, np.ndarray):
        return X
    return X.to_numpy() if fitted_names is None else X.set_axis(names, axis=1)


def true_labels(table: Table, column: str, classes: NDArray[Any]) -> NDArray[Any]:
    _refuse_gaps(table, table.frame[[column]])
    labels = as_labels(table.frame[[column]])[column]
    labels = labels.astype(str) if classes.dtype.kind in "OU" else labels
    if not labels.isin(classes).any():
        raise ValueError(f"{column!r} holds none of the model's classes ({show_labels(classes)}).")
    return labels.to_numpy()


def _reads_votes(model: Any) -> bool:
    return bool(get_tags(getattr(model, "pool_", model)).input_tags.categorical)


def _sources(table: Table, names: list[str], aside: Collection[str | None]) -> list[str]:
    available = [name for name in table.frame.columns if name not in aside]
    unnamed_model = all(name.removeprefix("column_").isdecimal() for name in names)
    if table.sparse and unnamed_model:
        table.frame = table.frame.reindex(
            columns=table.frame.columns.union(names, sort=False), fill_value=0.0
        )
    elif (unnamed_model or not table.named) and len(available) == len(names):
        table.notes.append("Matched the columns by position.")
        return available
    sources = [table.match(name) for name in names]
    if absent := [name for name, source in zip(names, sources, strict=True) if source is None]:
        if unnamed_model or not table.named:
            raise ValueError(
                f"The model needs {counted(len(names), 'column')} and the file has "
                f"{len(available)}. There are no names to match; see --drop and --target."
            )
        raise ValueError(f"The model needs columns that the file lacks: {show_labels(absent)}.")
    used = set(sources)
    if unused := [name for name in available if name not in used]:
        table.notes.append(f"Not used by the model: {show_labels(unused)}.")
    return [source for source in sources if source is not None]


def _features(table: Table, sources: list[str], model: Any) -> pd.DataFrame:
    encoded = isinstance(model, TableClassifier)
    categories = zip(sources, model.encoder_.categories_, strict=True) if encoded else ()
    known = {name: texts for name, texts in categories if texts is not None}
    frame = table.frame[sources].copy(deep=False)
    for name in dict.fromkeys([*text_columns(frame), *known]):
        frame[name] = (
            _categories(table, name, known[name]) if name in known else as_numbers(table, name)
        )
    check_finite(table, frame)
    if not encoded:
        _refuse_gaps(table, frame)
    elif n_gaps := int(frame.isna().to_numpy().sum()):
        table.notes.append(f"Imputing {counted(n_gaps, 'missing value')}.")
    return frame


def _categories(table: Table, name: str, known: list[str]) -> pd.Series:
    texts = as_labels(table.frame[[name]].dropna())[name].astype(str)
    if len(new := texts[~texts.isin(known)].unique()):
        table.notes.append(f"New in {name!r}, and read as no category: {show_labels(new)}.")
    return texts.astype(object).reindex(table.frame.index)


def _refuse_gaps(table: Table, frame: pd.DataFrame) -> None:
    if (gaps := frame.isna()).any(axis=None):
        raise ValueError(
            f"A value is missing ({table.first_flag(gaps)}). Fill it in or, if it is a feature, "
            "fit the model with --missing impute."
        )
