"""Outputs that come one member at a time."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.fusion import FixedRule
from pyeoc.outputs import encode_outputs
from tests.support import random_probabilities

# Each turns a member's two columns, for the classes 3 and 7, into a form that users hold.
FORMS = {
    "vector": lambda p: p[:, 1],
    "list": lambda p: p[:, 1].tolist(),
    "column": lambda p: p[:, 1:],
    "table": lambda p: p,
    "float32": lambda p: p.astype(np.float32),
    "series": lambda p: pd.Series(p[:, 1]),
    "nullable": lambda p: pd.Series(p[:, 1], dtype="Float64"),
    "one_column": lambda p: pd.DataFrame({"prediction": p[:, 1]}),
    "numbered_column": lambda p: pd.DataFrame(p[:, 1:]),
    "first_class": lambda p: pd.DataFrame({3: p[:, 0]}),
    "second_class": lambda p: pd.DataFrame({"7": p[:, 1]}),
    "frame": pd.DataFrame,
    "reversed": lambda p: pd.DataFrame({7: p[:, 1], 3: p[:, 0]}),
    "prefixed": lambda p: pd.DataFrame({"p_7": p[:, 1], "p_3": p[:, 0]}),
    "polars_series": lambda p: pl.Series(p[:, 1]),
    "polars_column": lambda p: pl.DataFrame({"prediction": p[:, 1]}),
    "polars_frame": lambda p: pl.DataFrame(p, orient="row"),
    "polars_reversed": lambda p: pl.DataFrame({"7": p[:, 1], "3": p[:, 0]}),
}
each_container = pytest.mark.parametrize(
    "container", [list, lambda members: dict(enumerate(members))], ids=["list", "dict"]
)


def assert_read_as(X, proba, y):
    outputs, _ = encode_outputs(X, y * 4 + 3)
    assert outputs.classes.tolist() == [3, 7]
    assert_allclose(outputs.values, proba, atol=1e-7)


@each_container
def test_every_form_mixed(container):
    proba, y = random_probabilities(30, len(FORMS), 2)
    assert_read_as(container([f(proba[:, i]) for i, f in enumerate(FORMS.values())]), proba, y)


@each_container
@pytest.mark.parametrize("form", [name for name in FORMS if name != "list"])
def test_every_form_alone(container, form):
    proba, y = random_probabilities(30, 3, 2)
    assert_read_as(container([FORMS[form](proba[:, i]) for i in range(3)]), proba, y)


def test_one_table_for_all_members():
    proba, y = random_probabilities(30, 2, 2)
    columns = {"a": proba[:, 0, 1], "b": proba[:, 1, 1]}
    two_levels = pd.concat({m: FORMS["reversed"](proba[:, m]) for m in range(2)}, axis=1)
    for X in pd.DataFrame(columns), pl.DataFrame(columns), two_levels, proba[:, :, 1:]:
        assert_read_as(X, proba, y)


def test_two_levels_of_columns_may_also_name_the_members():
    columns = pd.MultiIndex.from_product([["tree", "svm"], [0, 1]])
    votes = pd.DataFrame([[0, 1, 1, 0], [1, 0, 0, 1]], columns=columns)
    assert_array_equal(encode_outputs(votes, [0, 1])[0].votes, votes)
    assert_array_equal(encode_outputs(votes / 2, [0, 1])[0].values[:, :, 1], votes / 2)


@pytest.mark.parametrize("form", FORMS)
def test_one_new_row_in_any_form(form):
    proba, y = random_probabilities(30, 2, 2)
    rule = FixedRule().fit(proba, y * 4 + 3)
    for row in proba[:1], np.eye(2)[None, [1, 1]], np.eye(2)[None, [0, 1]]:
        members = {m: FORMS[form](row[:, m]) for m in range(2)}
        assert_allclose(rule.predict_proba(members), row.mean(axis=1), atol=1e-7)


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2], [0, 1], [False, True]], ids=str)
def test_votes_beside_probabilities_are_certain(labels):
    X = {"soft": [0.25, 0.5], "first": labels[:1] * 2, "both": labels, "flag": [True, False]}
    if labels == [1, 2]:
        del X["flag"]
    second_class = encode_outputs(X, labels)[0].values[:, :, 1].T
    assert second_class.tolist() == [[0.25, 0.5], [0, 0], [0, 1], [1, 0]][: len(X)]


@pytest.mark.parametrize("n_rows", [1, 3, 5])
def test_a_list_of_members_stays_one_for_any_number_of_new_rows(n_rows):
    proba, y = random_probabilities(30, 3, 2)
    rule = FixedRule().fit(list(proba[:, :, 1].T), y)
    new = proba[:n_rows]
    assert_allclose(rule.predict_proba(list(new[:, :, 1].T)), new.mean(axis=1))
    named = dict(zip("abc", new.swapaxes(0, 1), strict=True))
    assert_allclose(rule.predict_proba(named), new.mean(axis=1))


def test_a_list_of_rows_stays_one():
    proba, y = random_probabilities(3, 3, 2)
    rows = list(proba[:, :, 1])
    assert_array_equal(encode_outputs(rows, y)[0].values[:, :, 1], rows)
    assert_allclose(FixedRule().fit(rows, y).predict_proba(rows), proba.mean(axis=1))


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ([0.5], r"Member b has outputs of shape \(1,\), but the first has 2"),
        (np.full((2, 3), 1 / 3), "Member b .* needs one column for each"),
        (np.ones((2, 1, 1)), r"Member b has outputs of shape \(2, 1, 1\)"),
        ([-2.5, 0.5], "member b are negative or above 1"),
        ([0.5, None], "member b contain NaN"),
        ([0, 4], "Member b contains labels that are not among the classes: 4"),
        (pd.DataFrame({"0": [0.2, 0.7]}), "headed 0, which may be a class or the column's number"),
        (pd.DataFrame({"left": [0.5, 1], "right": [0.5, 0]}), "(?i)member b .*'left', 'right'"),
    ],
)
def test_a_bad_member_is_named(member, cause):
    with pytest.raises(ValueError, match=cause):
        encode_outputs({"a": [0.2, 0.7], "b": member}, [0, 1])
