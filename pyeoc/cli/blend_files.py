"""Reading the files of `pyeoc blend`, and bringing their rows into one order."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._scores import SCORES
from pyeoc.cli import inputs
from pyeoc.cli.options import Arguments
from pyeoc.outputs.labels import show_labels
from pyeoc.readers import Dialect, Table, read_table
from pyeoc.readers.labels import as_classes, as_target, label_cells
from pyeoc.readers.predictions import read_ids, read_probabilities, row_order

Probabilities = dict[str, NDArray[np.float64]]

# Chance alone seldom puts a useless model's ROC AUC this far below a half, on this many rows.
_REVERSED_AUC, _MIN_ROWS_OF_A_CLASS = 0.3, 25


@dataclass(frozen=True)
class Truth:
    path: str
    target: str
    id_column: str | None
    ids: pd.Index | None
    classes: NDArray[Any]
    codes: NDArray[np.intp]
    groups: NDArray[np.intp] | None


def load_truth(arguments: Arguments, path: str) -> Truth:
    with inputs.naming(path):
        table = _read(arguments, path)
        target = table.find(arguments.target, "target")
        keys = pd.DataFrame({target: label_cells(table, target)})
        if group := arguments.groups and table.find(arguments.groups, "groups"):
            keys[group] = table.as_text([group])[group]
        if keys.isna().any(axis=None):
            raise ValueError(f"A label or group is missing ({table.first_flag(keys.isna())}).")
        y = as_target(table, keys[target]).to_numpy()
        id_column = arguments.id or table.match("id")
        ids = read_ids(table, id_column)
    classes = np.unique(y)
    if arguments.classes:
        classes = np.array(as_classes(pd.Series(arguments.classes), classes).tolist(), y.dtype)
    codes = pd.Index(classes).unique().get_indexer(y)
    if (codes < 0).any():
        raise ValueError(f"--classes lacks {show_labels(np.unique(y[codes < 0]))}.")
    groups = pd.factorize(keys[group])[0] if group else None
    return Truth(path, target, id_column if ids is None else ids.name, ids, classes, codes, groups)


def load_out_of_fold(arguments: Arguments, files: dict[str, Path], truth: Truth) -> Probabilities:
    """Each model's probabilities, in the order of the true labels."""
    members = {}
    for name, path in files.items():
        with inputs.naming(str(path)):
            ids, proba = _read_model(arguments, path, truth)
            members[name] = _in_order(proba, ids, truth.ids, len(truth.codes), truth.path)
            _check_plausible(members[name], truth)
    return members


def load_test(
    arguments: Arguments, files: dict[str, Path], truth: Truth
) -> tuple[pd.DataFrame, Probabilities]:
    """The submission's id column, if there is one, and each model's probabilities in its order."""
    read = {}
    for name, path in files.items():
        with inputs.naming(str(path)):
            read[name] = _read_model(arguments, path, truth)
    with_ids = {name: ids for name, (ids, _) in read.items() if ids is not None}
    first = next(iter(with_ids or read))
    source, wanted, n_rows = str(files[first]), read[first][0], len(read[first][1])
    if arguments.sample:
        with inputs.naming(source := arguments.sample):
            sample = _read(arguments, source)
            wanted = read_ids(sample, truth.id_column or sample.frame.columns[0])
            n_rows = len(sample.frame)
    members = {}
    for name, (ids, proba) in read.items():
        with inputs.naming(str(files[name])):
            members[name] = _in_order(proba, ids, wanted, n_rows, source)
    in_one_order = all(ids.equals(wanted) for ids in with_ids.values())
    if not arguments.sample and len(with_ids) < len(read) and not in_one_order:
        raise ValueError(
            f"{files[next(name for name in read if name not in with_ids)]} has no ids, and the "
            "other test files differ in their order. Pass its rows' ids with --sample."
        )
    if wanted is None:
        return pd.DataFrame(index=range(n_rows)), members
    return wanted.to_frame(index=False), members


def _read(arguments: Arguments, path: str | Path) -> Table:
    dialect = Dialect(**inputs.dialect_keywords(arguments))
    # Columns named 0, 1, 2 after their classes would pass for a row of data.
    header = dialect.header is not False
    return read_table(path, arguments.format, replace(dialect, header=header))


def _read_model(
    arguments: Arguments, path: Path, truth: Truth
) -> tuple[pd.Index | None, NDArray[np.float64]]:
    table = _read(arguments, path)
    ids = read_ids(table, truth.id_column or table.match("id"))
    aside = [table.match(name) for name in [*arguments.drop, arguments.groups or ""]]
    aside.append(None if ids is None else ids.name)
    return ids, read_probabilities(table, truth.classes, aside, table.match(truth.target))


def _in_order(
    proba: NDArray[np.float64],
    ids: pd.Index | None,
    wanted: pd.Index | None,
    n_rows: int,
    source: str,
) -> NDArray[np.float64]:
    if ids is not None and wanted is None:
        raise ValueError(f"It has ids, but {source} has none to join them to.")
    if ids is not None:
        return proba[row_order(ids, wanted, source)]
    if len(proba) != n_rows:
        raise ValueError(
            f"It has {len(proba):,} rows and no ids, and {source} has {n_rows:,} rows."
        )
    return proba


def _check_plausible(proba: NDArray[np.float64], truth: Truth) -> None:
    if (proba[np.arange(len(proba)), truth.codes] == 1).all():
        raise ValueError(
            "Its predictions are the true labels themselves. If it is no model's file, pass it to "
            "--truth; if it is, it needs out-of-fold predictions."
        )
    if len(truth.classes) > 2 or np.bincount(truth.codes, minlength=2).min() < _MIN_ROWS_OF_A_CLASS:
        return
    if (auc := SCORES["roc_auc"](truth.codes, proba)) < _REVERSED_AUC:
        first, last = truth.classes.tolist()
        raise ValueError(
            f"Read as the probability of {last!r}, its ROC AUC is {auc:.2f}. If it is that of "
            f"{first!r}, name its column p_{first}, or list that class last in --classes."
        )
