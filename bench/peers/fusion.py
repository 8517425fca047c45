"""The fusion rules in vectorised NumPy and SciPy, on class codes. Each returns class codes.

They check nothing, and choose their method by the shape wherever another one is faster.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Array = NDArray[Any]

_ITEMS_IN_CACHE = 1 << 17
_MAX_COUNTERS = 1 << 21


def first_best(scores: Array) -> Array:
    return scores.argmax(axis=1)


def by_rows(decide: Callable[[Array], Array], rows: Array, items_per_row: int) -> Array:
    step = max(1, _ITEMS_IN_CACHE // items_per_row)
    return np.concatenate([decide(rows[i : i + step]) for i in range(0, len(rows), step)])


def one_hot(cells: Array, width: int) -> csr_matrix:
    """A sparse row with a 1 in each of the row's cells, `width` columns for each cell."""
    n_rows, n_cells = cells.shape
    columns = np.add(cells, np.arange(n_cells) * width, dtype=np.int32, casting="unsafe").ravel()
    starts = np.arange(n_rows + 1, dtype=np.int32) * np.int32(n_cells)
    return csr_matrix((np.ones(cells.size), columns, starts), shape=(n_rows, n_cells * width))


def majority_vote(votes: Array, n_classes: int) -> Array:
    if n_classes == 2:
        return (2 * np.einsum("sm->s", votes) > votes.shape[1]).astype(np.intp)

    def decide(part: Array) -> Array:
        cells = part + np.arange(len(part))[:, None] * n_classes
        counts = np.bincount(cells.ravel(), minlength=len(part) * n_classes)
        return first_best(counts.reshape(-1, n_classes))

    return by_rows(decide, votes, votes.shape[1] + n_classes)


def confusions(votes: Array, y: Array, n_classes: int) -> Array:
    """Members x votes x true classes."""
    cells = votes + np.arange(votes.shape[1]) * n_classes
    cells *= n_classes
    cells += y[:, None]
    counts = np.bincount(cells.ravel(), minlength=votes.shape[1] * n_classes**2)
    return counts.reshape(-1, n_classes, n_classes)


def best_table_sum(table: Array, bias: Array, votes: Array) -> Array:
    n_members, n_classes, _ = table.shape
    flat = table.reshape(-1, n_classes)
    if n_classes == 2:
        lead = table[:, :, 1] - table[:, :, 0]
        threshold = bias[0] - bias[1] - lead[:, 0].sum()
        return (np.einsum("sm,m->s", votes, lead[:, 1] - lead[:, 0]) > threshold).astype(np.intp)
    return by_rows(
        lambda part: first_best(one_hot(part, n_classes) @ flat + bias),
        votes,
        n_members + n_classes,
    )


def naive_bayes(votes: Array, y: Array, queries: Array, n_classes: int) -> Array:
    counts = confusions(votes, y, n_classes)
    sizes = counts[0].sum(axis=0)
    bias = np.log(sizes) - len(counts) * np.log(sizes + 1)
    return best_table_sum(np.log(counts + 1 / n_classes), bias, queries)


def behavior_knowledge_space(
    votes: Array, y: Array, queries: Array, n_classes: int, cautious: bool = False
) -> Array:
    """With `cautious`, Wernecke's rule."""
    n_members = votes.shape[1]
    if n_classes ** (n_members + 1) <= _MAX_COUNTERS:
        digits = n_classes ** np.arange(n_members)
        cells, found, n_cells = votes @ digits, queries @ digits, n_classes**n_members
    else:
        salts = np.random.default_rng(0).integers(2**62, size=n_members)
        keys, numbers = np.unique(np.r_[votes @ salts, queries @ salts], return_inverse=True)
        cells, found, n_cells = numbers[: len(y)], numbers[len(y) :], len(keys)
    leader, first, second, total = _leading_counts(cells, y, n_cells, n_classes)
    if cautious:
        z = 1.959963984540054
        reach = [
            z * np.sqrt(k * (1 - k / np.maximum(total, 1)) + z * z / 4) for k in (first, second)
        ]
        first, second = first - reach[0], second + reach[1]
    labels = np.where(first > second, leader, -1)[found]
    if len(rest := np.flatnonzero(labels < 0)):
        open_votes = queries if len(rest) == len(queries) else queries[rest]
        labels[rest] = majority_vote(open_votes, n_classes)
    return labels


def _leading_counts(cells: Array, y: Array, n_cells: int, n_classes: int) -> tuple[Array, ...]:
    if n_cells * n_classes <= len(y):
        table = np.bincount(cells * n_classes + y, minlength=n_cells * n_classes)
        ranked = np.sort(table := table.reshape(-1, n_classes), axis=1)
        return first_best(table), ranked[:, -1], ranked[:, -2], table.sum(axis=1)
    keys, counts = np.unique(cells * n_classes + y, return_counts=True)
    cell, label = np.divmod(keys, n_classes)
    leader, first, second = np.zeros((3, n_cells), dtype=np.intp)
    np.maximum.at(first, cell, counts)
    leads = counts == first[cell]
    leader[cell[leads]] = label[leads]
    np.maximum.at(second, cell, np.where(label == leader[cell], 0, counts))
    return leader, first, second, np.bincount(cells, minlength=n_cells)


def fixed_rule(probabilities: Array, rule: str) -> Array:
    _, n_members, n_classes = probabilities.shape
    if rule == "sum":
        return first_best(np.ones(n_members, probabilities.dtype) @ probabilities)

    def decide(part: Array) -> Array:
        if rule == "product":
            return first_best(np.ones(n_members, part.dtype) @ np.log(np.maximum(part, 1e-300)))
        if rule == "median":
            ranked = part.transpose(0, 2, 1).copy()
            ranked.sort()
            return first_best(ranked[:, :, n_members // 2] + ranked[:, :, (n_members - 1) // 2])
        reduce = np.min if rule == "minimum" else np.max
        # NumPy reduces quickly only along long runs of memory.
        if n_classes >= 32:
            return first_best(reduce(part, axis=1))
        return reduce(part.transpose(1, 2, 0).copy(), axis=0).argmax(axis=0)

    return by_rows(decide, probabilities, n_members * n_classes)


def decision_templates(probabilities: Array, y: Array, queries: Array, n_classes: int) -> Array:
    sums = one_hot(y[:, None], n_classes).T @ probabilities.reshape(len(y), -1)
    templates = sums / np.bincount(y)[:, None]
    scores = queries.reshape(len(queries), -1) @ templates.T
    return first_best(scores - np.einsum("cf,cf->c", templates, templates) / 2)


def stacking(outputs: Array, y: Array, queries: Array, n_classes: int) -> Array:
    from sklearn.linear_model import LogisticRegression

    def features(values: Array) -> Any:
        return one_hot(values, n_classes) if values.ndim == 2 else values.reshape(len(values), -1)

    model = LogisticRegression(C=10 / outputs.shape[1], max_iter=2000)
    return model.fit(features(outputs), y).predict(features(queries))


def tuple_cells(votes: Array, n_classes: int, order: int, step: int) -> Iterator[Array]:
    """The cell of each group on each row, as groups x rows, `step` groups at a time."""
    columns = np.ascontiguousarray(votes.T)
    for leaders in combinations(range(len(columns) - 1), order - 1):
        prefix = sum(columns[m] * n_classes ** (order - 1 - i) for i, m in enumerate(leaders))
        for first in range(leaders[-1] + 1, len(columns), step):
            yield columns[first : first + step] + prefix


def own_votes(cells: Array, n_classes: int, order: int) -> Array:
    """What each of these cells gives if it was never seen."""
    shares = np.zeros((len(cells), n_classes))
    for digit in range(order):
        shares[np.arange(len(cells)), cells // n_classes**digit % n_classes] += 1 / order
    return shares


def cell_counts(cells: Array, y: Array, n_cells: int, n_classes: int) -> Array:
    """Groups x cells x classes."""
    keys = cells + np.arange(len(cells))[:, None] * n_cells
    keys *= n_classes
    keys += y
    counts = np.bincount(keys.ravel(), minlength=len(cells) * n_cells * n_classes)
    return counts.reshape(len(cells), n_cells, n_classes)


def cell_probabilities(counts: Array, unseen: Array) -> Array:
    totals = np.einsum("...c->...", counts)[..., None]
    return np.where(totals > 0, counts / np.maximum(totals, 1), unseen)


def add_rows(scores: Array, tables: Array, cells: Array) -> None:
    if len(tables) == 1:
        scores += tables[0].take(cells[0], axis=0)
    else:
        scores += one_hot(cells.T, tables.shape[1]) @ tables.reshape(-1, tables.shape[2])


def pairwise_confusion(
    votes: Array, y: Array, queries: Array, n_classes: int, rule: str, order: int = 2
) -> Array:
    n_cells = n_classes**order
    if n_cells * n_classes > 16 * len(y) + 4096:
        return _sparse_pairwise_confusion(votes, y, queries, n_classes, rule, order)
    unseen = own_votes(np.arange(n_cells), n_classes, order)
    step = max(1, 2 * _ITEMS_IN_CACHE // max(len(queries), n_cells * n_classes))
    scores = np.zeros((len(queries), n_classes))
    both = (tuple_cells(table, n_classes, order, step) for table in (votes, queries))
    for trained, asked in zip(*both, strict=True):
        tables = cell_probabilities(cell_counts(trained, y, n_cells, n_classes), unseen)
        if rule == "majority":
            leads = tables == tables.max(axis=2, keepdims=True)
            tables = leads / leads.sum(axis=2, keepdims=True)
        add_rows(scores, tables, asked)
    return first_best(scores)


def _sparse_pairwise_confusion(
    votes: Array, y: Array, queries: Array, n_classes: int, rule: str, order: int
) -> Array:
    n_rows = len(queries)
    scores = np.zeros(n_rows * n_classes)
    step = max(1, _ITEMS_IN_CACHE // 8 // n_rows)
    both = (tuple_cells(table, n_classes, order, step) for table in (votes, queries))
    for trained, asked in zip(*both, strict=True):
        offsets = np.arange(len(trained))[:, None] * n_classes**order
        keys, counts = np.unique((trained + offsets) * n_classes + y, return_counts=True)
        cells, labels = np.divmod(keys, n_classes)
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        lengths = np.diff(starts, append=len(cells))
        if rule == "majority":
            counts = (counts == np.maximum.reduceat(counts, starts).repeat(lengths)).astype(np.intp)
        shares = counts / np.add.reduceat(counts, starts).repeat(lengths)
        rows = (asked := (asked + offsets).ravel()).argsort()
        asked, rows = asked[rows], rows % n_rows * n_classes
        at = np.minimum(cells[starts].searchsorted(asked), len(starts) - 1)
        seen = cells[starts[at]] == asked
        sizes = lengths[at] * seen
        entries = np.arange(sizes.sum()) + (starts[at] - sizes.cumsum() + sizes).repeat(sizes)
        np.add.at(scores, rows.repeat(sizes) + labels[entries], shares[entries])
        own = [asked[~seen] // n_classes**digit % n_classes for digit in range(order)]
        if rule == "majority" and order == 3:
            twice = np.where(own[1] == own[2], own[1], own[0])
            agreed = (own[0] == own[1]) | (own[0] == own[2]) | (own[1] == own[2])
            own = [np.where(agreed, twice, vote) for vote in own]
        for vote in own:
            np.add.at(scores, rows[~seen] + vote, 1 / order)
    return first_best(scores.reshape(n_rows, n_classes))


def fixed_rule_on_pairs(votes: Array, y: Array, queries: Array, n_classes: int, rule: str) -> Array:
    """The product, or the maximum with the sum to settle its many ties."""
    n_cells = n_classes**2
    unseen = own_votes(np.arange(n_cells), n_classes, 2)
    step = max(1, 2 * _ITEMS_IN_CACHE // max(len(queries), n_cells * n_classes))
    scores, sums = np.zeros((2, len(queries), n_classes))
    both = (tuple_cells(table, n_classes, 2, step) for table in (votes, queries))
    for trained, asked in zip(*both, strict=True):
        tables = cell_probabilities(cell_counts(trained, y, n_cells, n_classes), unseen)
        if rule == "product":
            add_rows(scores, np.log(np.maximum(tables, 1e-300)), asked)
        else:
            for table, cells in zip(tables, asked, strict=True):
                np.maximum(scores, table.take(cells, axis=0), out=scores)
            add_rows(sums, tables, asked)
    return first_best(scores if rule == "product" else sums * (scores == scores.max(1)[:, None]))


def pair_fusion(votes: Array, y: Array, queries: Array, n_classes: int, rule: str) -> Array:
    """Naive Bayes or templates on pairs, cross-fitted, and folded into one table per pair."""
    n_cells, n_folds = n_classes**2, 5
    folds = np.argsort(np.argsort(y, kind="stable")) % n_folds
    unseen, sizes = own_votes(np.arange(n_cells), n_classes, 2), np.bincount(y)
    step = max(1, 2 * _ITEMS_IN_CACHE // max(len(queries), n_folds * n_cells * n_classes))
    scores = np.zeros((len(queries), n_classes))
    bias = np.log(sizes) if rule == "naive Bayes" else np.zeros(n_classes)
    both = (tuple_cells(table, n_classes, 2, step) for table in (votes, queries))
    for trained, asked in zip(*both, strict=True):
        held = cell_counts(trained + folds * n_cells, y, n_folds * n_cells, n_classes)
        by_fold = held.reshape(len(held), n_folds, n_cells, n_classes)
        whole = by_fold.sum(axis=1)
        crossed = cell_probabilities(whole[:, None] - by_fold, unseen).reshape(held.shape)
        final = cell_probabilities(whole, unseen)
        if rule == "naive Bayes":
            crossed, final = (np.eye(n_classes)[pairs.argmax(axis=2)] for pairs in (crossed, final))
        sums = crossed.transpose(0, 2, 1) @ held.astype(float)
        if rule == "naive Bayes":
            add_rows(scores, final @ np.log((sums + 1 / n_classes) / (sizes + 1)), asked)
        else:
            add_rows(scores, final @ (templates := sums / sizes), asked)
            bias -= (templates**2).sum(axis=(0, 1)) / 2
    return first_best(scores + bias)
