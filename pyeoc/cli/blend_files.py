"""Reading the files of `pyeoc blend`, and bringing their rows into one order."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._scores import SCORES
from pyeoc.cli import inputs
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.labels import as_target, key_cells
from pyeoc.readers.predictions import (
    Rows,
    prediction_columns,
    read_probabilities,
    read_rows,
    refuse_ids,
)

Probabilities = dict[str, NDArray[np.float64]]

# Chance alone seldom puts a useless model's ROC AUC this far below a half, on this many rows.
_REVERSED_AUC, _MIN_ROWS_OF_A_CLASS = 0.3, 25
# Left to be worked out, columns named 0, 1, 2 after their classes would pass for a row of data.
_HEADER = True


@dataclass(frozen=True)
class Truth:
    rows: Rows
    target: str
    id_column: str | None
    classes: NDArray[Any]
    codes: NDArray[np.intp]
    groups: NDArray[np.intp] | None


def load_truth(arguments: Namespace, path: str) -> Truth:
    with inputs.naming(path):
        table = inputs.load_table(path, arguments, _HEADER)
        target = table.find(arguments.target, "target")
        keys = key_cells(table, target, arguments.groups)
        if keys.isna().any(axis=None):
            raise ValueError(f"A label or group is missing ({table.first_flag(keys.isna())}).")
        y = as_target(table, keys[target]).to_numpy()
        id_column = arguments.id or table.match("id")
        rows = read_rows(path, table, id_column)
    classes = np.array(inputs.listed_classes(arguments, y) or np.unique(pd.unique(y)), y.dtype)
    codes = pd.Index(classes).unique().get_indexer(y)
    if (codes < 0).any():
        raise ValueError(f"--classes lacks {show_labels(np.unique(y[codes < 0]))}.")
    groups = pd.factorize(keys.iloc[:, -1])[0] if arguments.groups else None
    id_column = id_column if rows.ids is None else rows.ids.name
    return Truth(rows, target, id_column, classes, codes, groups)


def load_out_of_fold(arguments: Namespace, files: dict[str, str], truth: Truth) -> Probabilities:
    """Each model's probabilities, in the order of the true labels."""
    members = {}
    for name, path in files.items():
        rows, proba = _read_model(arguments, path, truth, like=truth.rows)
        members[name] = proba[rows.order_of(truth.rows)]
        with inputs.naming(path):
            _check_plausible(members[name], truth)
    return members


def load_test(
    arguments: Namespace, files: dict[str, str], truth: Truth
) -> tuple[pd.DataFrame, Probabilities]:
    """The submission's id column, if there is one, and each model's probabilities in its order."""
    read, previous = {}, None
    for name, path in files.items():
        read[name] = _read_model(arguments, path, truth, like=previous)
        previous = read[name][0]
    with_ids = [rows for rows, _ in read.values() if rows.ids is not None]
    without_ids = [rows for rows, _ in read.values() if rows.ids is None]
    wanted = (with_ids or without_ids)[0]
    if path := arguments.sample:
        with inputs.naming(path):
            sample = inputs.load_table(path, arguments, _HEADER)
            wanted = read_rows(path, sample, truth.id_column or sample.frame.columns[0])
    members = {name: proba[rows.order_of(wanted)] for name, (rows, proba) in read.items()}
    if without_ids and not path and not all(rows.has_order_of(wanted) for rows in with_ids):
        raise ValueError(
            f"{without_ids[0].path} has no ids, and the other test files differ in their order. "
            "Pass its rows' ids with --sample."
        )
    if wanted.ids is None:
        return pd.DataFrame(index=range(wanted.count)), members
    return wanted.ids.to_frame(index=False), members


def _read_model(
    arguments: Namespace, path: str, truth: Truth, like: Rows | None
) -> tuple[Rows, NDArray[np.float64]]:
    with inputs.naming(path):
        table = inputs.load_table(path, arguments, _HEADER)
        rows = read_rows(path, table, truth.id_column or table.match("id"), like)
        aside = table.match_all([*arguments.drop, arguments.groups or ""])
        aside.append(None if rows.ids is None else rows.ids.name)
        names = prediction_columns(table, aside)
        if rows.ids is None and len(names) > 1 and rows.count > len(truth.classes):
            refuse_ids(table, names)
        return rows, read_probabilities(table, names, truth.classes, table.match(truth.target))


def _check_plausible(proba: NDArray[np.float64], truth: Truth) -> None:
    if (proba[np.arange(len(proba)), truth.codes] == 1).all():
        raise ValueError(
            "Its predictions are the true labels themselves. If it is not a model's file, pass it "
            "to --truth; if it is, it needs out-of-fold predictions."
        )
    if len(truth.classes) > 2 or np.bincount(truth.codes, minlength=2).min() < _MIN_ROWS_OF_A_CLASS:
        return
    if (auc := SCORES["roc_auc"](truth.codes, proba)) < _REVERSED_AUC:
        first, last = truth.classes.tolist()
        raise ValueError(
            f"Read as the probability of {last!r}, its ROC AUC is {auc:.2f}. If it is that of "
            f"{first!r}, name its column p_{first}, or list that class last in --classes."
        )
