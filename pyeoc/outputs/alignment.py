"""Matching the rows of pandas objects by their ids.

An index holds ids unless it is a plain RangeIndex (0, 1, 2, ...). Rows without ids are matched by
position.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyeoc.outputs.labels import show_labels

# A pandas Index. Importing pandas to name the type would slow every import of pyeoc.
Ids = Any


def align_rows(
    X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
) -> tuple[Any, Any, Any, Any]:
    """Put pandas objects whose indexes hold the same ids into one order.

    The order is that of `X` if it is a frame with ids, else that of `y`, else that of the first
    other object with ids. Arrays, lists, polars objects and pandas objects with a plain RangeIndex
    have no ids, and are left as they are.

    Parameters
    ----------
    X : table, or dict or list of members' outputs
    y, sample_weight, groups : array-like of shape (n_samples,), default=None

    Returns
    -------
    X, y, sample_weight, groups
        The arguments, each in its own type.

    Raises
    ------
    ValueError
        If ids repeat and their orders differ, or if only some of the ids match.

    Examples
    --------
    >>> import pandas as pd
    >>> from pyeoc.outputs import align_rows
    >>> X = pd.DataFrame({"age": [30, 60]}, index=["ann", "bob"])
    >>> align_rows(X, pd.Series({"bob": "ill", "ann": "well"}))[1].tolist()
    ['well', 'ill']
    """
    ids = _first_ids(X, y, *_members(X).values(), sample_weight, groups)
    if ids is None:
        return X, y, sample_weight, groups
    return (
        align_members(X, ids),
        _in_order(y, ids, "y"),
        _in_order(sample_weight, ids, "sample_weight"),
        _in_order(groups, ids, "groups"),
    )


def align_members(X: Any, ids: Ids | None = None) -> Any:
    """Members' outputs with their rows in the order of `ids`, or of the first member with ids."""
    members = _members(X)
    own_ids = _first_ids(X, *members.values())
    if own_ids is None:
        return X
    ids = own_ids if ids is None else ids
    if not members:
        return _in_order(X, ids, "X")
    aligned = {key: _in_order(m, ids, f"member {key}", strict=True) for key, m in members.items()}
    return aligned if isinstance(X, Mapping) else list(aligned.values())


def row_ids(values: Any) -> Ids | None:
    if not hasattr(values, "iloc"):
        return None
    import pandas as pd

    index = values.index
    plain = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    return None if plain else index


def _members(X: Any) -> Mapping[Any, Any]:
    if isinstance(X, Mapping):
        return X
    return dict(enumerate(X)) if isinstance(X, list | tuple) else {}


def _first_ids(*objects: Any) -> Ids | None:
    return next((ids for ids in map(row_ids, objects) if ids is not None), None)


def _in_order(values: Any, ids: Ids, name: str, strict: bool = False) -> Any:
    own = row_ids(values)
    if own is None or len(own) != len(ids) or own.equals(ids):
        return values
    # One factorisation of both is far quicker than `isin` and `get_indexer` on Arrow's strings.
    both = own.to_flat_index().append(ids.to_flat_index())
    codes, distinct = both.factorize(use_na_sentinel=False)
    given, wanted = np.split(codes, 2)
    in_own, in_ids = (np.bincount(part, minlength=len(distinct)) > 0 for part in (given, wanted))
    unmatched = distinct[in_own != in_ids]
    if unmatched.empty:
        if len(distinct) == len(own):
            return values.iloc[wanted]
        raise ValueError(
            f"The rows of {name} are in another order, and cannot be matched because ids "
            f"repeat: {show_labels(own[own.duplicated()].unique())}. Make the index unique, "
            "or reset it to match rows by position."
        )
    # Cross-validation turns a plain RangeIndex into integers that look like ids, but are positions.
    may_be_positions = own.dtype.kind == "i" or ids.dtype.kind == "i"
    if not strict and (may_be_positions or len(unmatched) == len(distinct)):
        return values
    raise ValueError(
        f"The index of {name} does not hold the same ids as the other rows; they differ in "
        f"{show_labels(unmatched)}. Give all of them the same ids, or reset the index to match "
        "rows by position."
    )
