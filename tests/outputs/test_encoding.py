import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pyeoc.outputs import encode_fitted, encode_outputs, encode_target
from tests.support import LABEL_KINDS, layouts, random_probabilities, random_votes


@pytest.mark.parametrize("kind", LABEL_KINDS)
@pytest.mark.parametrize("n_classes", [2, 26, 300])
def test_labels_round_trip(isa, kind, n_classes):
    votes, y = random_votes(3000, 37, n_classes)
    relabel = LABEL_KINDS[kind]
    outputs, target = encode_outputs(relabel(votes), relabel(y))
    assert_array_equal(outputs.votes, votes)
    assert_array_equal(target, y)
    assert_array_equal(outputs.decoded(), relabel(votes))


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "i8", "f4", "U2", "S3"])
def test_any_layout_and_type(isa, dtype, tmp_path):
    votes, y = random_votes(1100, 45, 7)
    for name, table in layouts(votes.astype(dtype), tmp_path).items():
        assert_array_equal(encode_outputs(table, y.astype(dtype))[0].votes, votes, name)


def test_booleans_and_categoricals():
    votes, y = random_votes(50, 3, 2)
    assert encode_outputs(votes == 1, y == 1)[0].decoded().dtype == bool
    names = np.array(["no", "yes"])
    frame = pd.DataFrame(names[votes], columns=list("abc")).astype("category")
    outputs, target = encode_outputs(frame, pd.Series(names[y], dtype="category"))
    assert_array_equal(outputs.votes, votes)
    assert_array_equal(target, y)
    assert outputs.member_names == ["a", "b", "c"]


def test_classes_are_the_union_of_labels_and_votes():
    outputs, target = encode_outputs({"a": ["x", "longer"], "b": ["z", "x"]}, ["x", "z"])
    assert outputs.classes.tolist() == ["longer", "x", "z"]
    assert outputs.votes.tolist() == [[1, 2], [0, 1]]
    assert target.tolist() == [1, 2]


def test_class_indices_are_refused_unless_vouched_for():
    votes, y = random_votes(200, 4, 26)
    with pytest.raises(ValueError, match="look like class indices"):
        encode_outputs(votes, y + 1)
    assert encode_outputs(votes, y + 1, classes=range(27))[0].n_classes == 27


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[5, 6], [7, 5]], [0, 1], "share no label"),
        ([[0, np.nan], [1, 1]], [0, 1], "missing label"),
        ([["a", None], ["b", "b"]], ["a", "b"], "missing label"),
        ([["a", pd.NA], ["b", "b"]], ["a", "b"], "missing label"),
        ([["a", np.nan], ["b", "b"]], ["a", "b"], "missing label"),
        ({"m": ["a", "b"]}, ["a", np.nan], "missing label"),
        (np.ma.masked_equal([[0, 1], [1, 1]], 0), [0, 1], "missing label"),
        ([["0", "a"], ["a", "a"]], [0, "a"], "mix strings and numbers"),
        ([[[0.5, 0.5]], [[pd.NA, 1]]], [0, 1], "member 0 contain NaN.* sample 1"),
        ([pd.DataFrame(np.eye(2), columns=[1, 1])], [0, 1], "one column for each"),
        ([[0, 1], [1, 1]], [0, np.nan], "missing label"),
        ([[0, 1], [1, 1]], [0, 0.5], "continuous"),
        ([[0, 1], [1]], [0, 1], "one output from each"),
        ([[0, 1]], [0, 1], "Inconsistent numbers"),
        ([0, 1], [0, 1], "got shape"),
        (np.empty((0, 3)), [], "empty"),
        ([[0.2, 1], [0.3, 0], [1, 1]], [0, 1, 2], "never votes"),
        (np.full((2, 2, 4), 0.25), [0, 1], "4 columns for 2 classes"),
        ({"a": [0, 1], "b": ["0", "1"]}, [0, 1], "mix strings and numbers"),
    ],
)
def test_bad_input_names_the_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        encode_outputs(X, y)


@pytest.mark.parametrize("n_classes", [2, 3, 7, 26, 70])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_probabilities_are_checked_and_voted(isa, n_classes, dtype):
    proba, y = random_probabilities(300, 5, n_classes)
    proba = proba.astype(dtype)
    proba[0] = 1 / n_classes
    outputs, _ = encode_outputs(proba, y)
    assert np.shares_memory(outputs.values, proba)
    assert_array_equal(outputs.votes, proba.argmax(axis=2))
    for value, cause in [(np.nan, "NaN"), (-0.01, "negative"), (3.0, "sum to")]:
        spoiled = proba.copy()
        spoiled[299, 4, -1] = value
        with pytest.raises(ValueError, match=f"member e .*{cause}.* sample 299"):
            encode_outputs(dict(zip("abcde", spoiled.swapaxes(0, 1), strict=True)), y)


@pytest.mark.parametrize("n_classes", [3, 5, 8, 10, 17, 70])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_improper_row_is_found_wherever_it_is(isa, n_classes, dtype):
    classes = np.arange(n_classes)
    for position in range(37 * 3):
        sample, fault = divmod(position, 3)
        proba = np.full((37, 1, n_classes), 1 / n_classes, dtype)
        changed = [sample % n_classes, (sample + 1) % n_classes]
        proba[sample, 0, changed] += [(np.nan, 0), (-0.6, 0.6), (0.1, 0)][fault]
        with pytest.raises(ValueError, match=f"sample {sample}[.]"):
            encode_fitted(proba, classes, 1)


def test_frames_of_probabilities_align_by_column():
    first = pd.DataFrame({"b": [0.9, 0.2], "a": [0.1, 0.8]})
    second = pd.DataFrame({"a": [0.5, 1.0], "c": [0.5, 0.0]})
    outputs, _ = encode_outputs([first, second], ["a", "b"])
    assert outputs.classes.tolist() == ["a", "b", "c"]
    assert outputs.values[0].tolist() == [[0.1, 0.9, 0.0], [0.5, 0.0, 0.5]]


def test_an_array_beside_frames_follows_the_classes():
    frame = pd.DataFrame({"a": [0.9], "b": [0.1]})
    outputs, _ = encode_outputs([frame, np.array([[0.3, 0.7]])], ["a"], classes=["b", "a"])
    assert outputs.values[0].tolist() == [[0.1, 0.9], [0.3, 0.7]]


def test_nullable_and_mixed_columns_of_fractions_are_probabilities():
    frame = pd.DataFrame({"a": pd.array([1.0, 0.25], dtype="Float64"), "b": [True, False]})
    assert encode_outputs(frame, [0, 1])[0].values[:, :, 1].tolist() == [[1, 1], [0.25, 0]]


@pytest.mark.parametrize("votes", [[[1], [2]], [[-1], [1]]])
def test_another_numbering_of_the_classes_gets_a_warning(votes):
    with pytest.warns(UserWarning, match="may number the classes differently"):
        assert encode_outputs(votes, [0, 1])[0].n_classes == 3


def test_a_table_of_fractions_is_the_positive_class():
    outputs, _ = encode_outputs([[0.25, 1.0], [0.5, 0.0]], ["no", "yes"])
    assert outputs.values[0].tolist() == [[0.75, 0.25], [0.0, 1.0]]
    certain = encode_fitted([[1.0, 0.0]], outputs.classes, 2, kind="probabilities")
    assert certain.votes.tolist() == [[1, 0]]


def test_new_outputs_match_members_by_name_and_refuse_new_labels():
    classes = np.array([3, 11])
    assert encode_fitted({"b": [3], "a": [11]}, classes, 2, ["a", "b"]).votes.tolist() == [[1, 0]]
    with pytest.raises(ValueError, match=r"lacks members.*'b'"):
        encode_fitted({"a": [3], "c": [3]}, classes, 2, ["a", "b"])
    with pytest.raises(ValueError, match="not among the classes: 4"):
        encode_fitted([[3, 4]], classes, 2)


@pytest.mark.parametrize("label", [-1, 2, 2**16, 2**32 + 1])
def test_a_label_is_not_mistaken_for_its_low_bits(isa, label):
    with pytest.raises(ValueError, match=f"not among the classes: {label}"):
        encode_fitted(np.resize([0, 1, 1, label], (50, 3)), np.arange(2), 3)


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_a_stranger_is_found_in_every_lane(isa, dtype):
    classes = np.arange(-1, 2, dtype=dtype)
    for member in range(70):
        for label in (-2, 2, 1 << 16, np.iinfo(dtype).min):
            votes = np.full((1, 70), -1, dtype)
            votes[0, member] = label
            with pytest.raises(ValueError, match=f"not among the classes: {label}"):
                encode_fitted(votes, classes, 70)


def test_too_many_classes():
    with pytest.raises(ValueError, match="more than 65,535"):
        encode_target(np.arange(70_000))


@pytest.mark.parametrize("container", [lambda frame: frame, dict])
def test_long_text_columns_keep_their_labels_and_gaps(container):
    votes, y = random_votes(3000, 3, 4)
    names = np.array(["ant", "bee", "cow", "doe"])
    frame = pd.DataFrame(names[votes], dtype="string")
    outputs, target = encode_outputs(container(frame), pd.Series(names[y], dtype="string"))
    assert np.array_equal(outputs.votes, votes) and np.array_equal(target, y)
    frame.iloc[2999, 1] = pd.NA
    with pytest.raises(ValueError, match="missing label"):
        encode_outputs(container(frame), names[y])
