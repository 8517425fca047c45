"""The files, model, labels and pool that a command's options ask for."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._errors import prefixed
from pyeoc.cli.output import tell
from pyeoc.persistence import load
from pyeoc.preprocessing import TableEncoder
from pyeoc.readers import Dataset, Dialect, Table, read_dataset, read_table
from pyeoc.readers.labels import as_classes


def dialect_keywords(arguments: Namespace) -> dict[str, Any]:
    fields = ("header", "skip_lines", "delimiter", "decimal", "thousands", "encoding", "sheet")
    given = {field: getattr(arguments, field) for field in fields} | {"missing_marks": arguments.na}
    return {field: value for field, value in given.items() if value is not None}


def dataset_keywords(arguments: Namespace) -> dict[str, Any]:
    fields = ("target", "votes", "groups", "drop", "keep", "missing", "one_hot")
    given = {field: getattr(arguments, field) for field in fields}
    given["file_format"] = arguments.format
    return {field: value for field, value in given.items() if value}


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Put the file's name before an error about its content."""
    try:
        yield
    except ValueError as error:
        raise prefixed(f"{path}: ", error) from None


def load_dataset(arguments: Namespace, raw: bool = False) -> Dataset:
    dialect = Dialect(**dialect_keywords(arguments))
    with naming(arguments.file):
        data = read_dataset(arguments.file, dialect=dialect, raw=raw, **dataset_keywords(arguments))
    tell(f"Read {arguments.file}: {data.describe()}")
    return data


def load_table(path: str, arguments: Namespace, header: bool | None = None) -> Table:
    """The file's cells. `header` applies unless the options say otherwise."""
    keywords: dict[str, Any] = {"header": header, **dialect_keywords(arguments)}
    return read_table(path, arguments.format, Dialect(**keywords))


def load_model(arguments: Namespace) -> Any:
    model = load(arguments.model, arguments.trusted)
    if not (hasattr(model, "predict_proba") and hasattr(model, "classes_")):
        kind = type(model).__name__
        raise ValueError(f"{arguments.model} holds a {kind}, not a fitted classifier.")
    return model


def as_labels(texts: Iterable[str], y: NDArray[Any], option: str) -> list[Any]:
    """The labels that an option lists, in the type of the target's."""
    try:
        return np.array(as_classes(pd.Series([*texts]), pd.unique(y)).tolist(), y.dtype).tolist()
    except ValueError:
        raise ValueError(f"{option} must list whole numbers, as the target holds.") from None


def listed_classes(arguments: Namespace, y: NDArray[Any]) -> list[Any] | None:
    return as_labels(arguments.classes, y, "--classes") if arguments.classes else None


def asks_for_pool(arguments: Namespace) -> bool:
    given = (arguments.pool, arguments.members, arguments.max_features, arguments.neighbors)
    asked = any(value is not None for value in given)
    if arguments.votes and (asked or arguments.scale):
        raise ValueError("With --votes the file is the pool, so the pool's options do not apply.")
    if arguments.neighbors is not None and arguments.pool not in (None, "knn"):
        raise ValueError("--neighbors applies to --pool knn only.")
    return asked


def build_pool(arguments: Namespace, data: Dataset) -> Any:
    from pyeoc.study.catalogue import make_pool

    width = TableEncoder.width_of(data.X) if data.needs_encoding else data.X.shape[1]
    sizes = {"n_members": arguments.members, "n_neighbors": arguments.neighbors}
    given = {name: value for name, value in sizes.items() if value is not None}
    pool = make_pool(arguments.pool or "knn", width, max_features=arguments.max_features, **given)
    return pool.set_params(random_state=arguments.seed)
