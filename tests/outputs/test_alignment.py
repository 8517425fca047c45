import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pyeoc.fusion import FixedRule, NaiveBayes
from pyeoc.outputs import align_rows, encode_outputs
from pyeoc.outputs.labelled import encode_labelled, encode_more
from tests.support import random_probabilities, random_votes

N = 40
INDEXES = {
    "numbers": pd.Index(np.random.default_rng(0).permutation(N)),
    "text": pd.Index([f"row {i}" for i in range(N)]),
    "dates": pd.date_range("2020", periods=N),
    "slice": pd.RangeIndex(100, 100 + N),
    "levels": pd.MultiIndex.from_product([range(N // 2), ["a", "b"]]),
}
each_index = pytest.mark.parametrize("ids", INDEXES.values(), ids=INDEXES)


def shuffled(values, ids, seed):
    kind = pd.Series if np.ndim(values) == 1 else pd.DataFrame
    return kind(values, index=ids).sample(frac=1, random_state=seed)


@each_index
@pytest.mark.parametrize("container", [list, lambda members: dict(enumerate(members))])
def test_members_follow_the_ids_of_y(ids, container):
    proba, y = random_probabilities(N, 3, 2)
    members = [shuffled(proba[:, 0, 1], ids, 1), shuffled(proba[:, 1], ids, 2), proba[:, 2]]
    outputs, target = encode_outputs(container(members), pd.Series(y, ids))
    assert_array_equal(outputs.values[:, :, 1], proba[:, :, 1])
    assert_array_equal(target, y)


@each_index
def test_a_frame_labels_and_weights_in_three_orders_fit_the_same_rule(ids):
    votes, y = random_votes(N, 4, 3)
    weights = np.arange(N) % 4
    expected = NaiveBayes().fit(votes, y, weights)
    given = [shuffled(values, ids, seed) for seed, values in enumerate((votes, y, weights))]
    rule = NaiveBayes().fit(*given)
    assert_array_equal(rule.predict_proba(votes), expected.predict_proba(votes))
    assert rule.score(*given) == expected.score(votes, y, weights)


def test_encoding_once_keeps_the_order_of_y():
    votes, y = random_votes(N, 4, 3)
    ids = INDEXES["text"]
    frame, labels = shuffled(votes, ids, 1), pd.Series(y, ids)
    assert_array_equal(encode_outputs(frame, labels)[0].votes, votes)
    more = encode_more(encode_outputs(votes, y)[0], frame, labels)
    assert_array_equal(more.target, labels[frame.index])


def test_predictions_follow_the_first_member_given():
    a, b = pd.Series({"x": 0.2, "y": 0.8}), pd.Series({"y": 0.6, "x": 0.4})
    rule = FixedRule().fit({"a": a, "b": b}, [0, 1])
    assert rule.predict({"a": a, "b": b}).tolist() == [0, 1]
    assert rule.predict({"b": b, "a": a}).tolist() == [1, 0]


def test_a_frame_never_moves_and_the_rest_follow_it():
    ids = INDEXES["text"]
    X = pd.DataFrame({"x": range(N)}, ids)
    moved, *columns = align_rows(X, *(shuffled(np.arange(N), ids, seed) for seed in range(3)))
    assert moved is X
    assert [column.tolist() for column in columns] == [list(range(N))] * 3


def test_a_plain_range_goes_by_position():
    backwards = pd.Series([0, 0, 1], index=[2, 1, 0])
    rows = encode_labelled({"a": pd.Series([0, 0, 1])}, backwards, pd.Series([1, 2, 3]), None)
    assert rows.outputs.votes[:, 0].tolist() == rows.target.tolist() == [0, 0, 1]
    assert rows.weights.tolist() == [1, 2, 3]
    assert align_rows(pd.DataFrame({"a": range(3)}), backwards)[1] is backwards


def test_a_fold_of_a_plain_range_goes_by_position_too():
    X, y = pd.DataFrame({"a": range(5)}), pd.Series(range(5), index=[4, 0, 3, 2, 1])
    assert align_rows(X.iloc[[0, 1, 3]], y.iloc[[0, 1, 3]])[1].tolist() == [0, 1, 3]


def test_repeated_ids_pass_only_in_the_same_order():
    y = pd.Series([0, 1, 1], index=list("aab"))
    assert encode_outputs({"m": y}, y)[0].votes[:, 0].tolist() == [0, 1, 1]
    with pytest.raises(ValueError, match=r"member m .* ids repeat: 'a'"):
        encode_outputs({"m": y[::-1]}, y)


def test_other_ids_are_refused():
    y = pd.Series([0, 1], index=[7, 8])
    with pytest.raises(ValueError, match=r"member m does not hold the same ids.* 9, 7"):
        encode_outputs({"m": y.set_axis([8, 9])}, y)
    with pytest.raises(ValueError, match=r"index of y does not hold the same ids.* 'c', 'a'"):
        align_rows(y.set_axis(["a", "b"]).to_frame(), y.set_axis(["b", "c"]))
