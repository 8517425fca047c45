import json
import pickle
from collections import Counter
from io import BytesIO

import numpy as np
import pytest

import pyeoc
from tests.persistence import damage, fuzz, models


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pyeoc"


def entries_for(name, path):
    pyeoc.save(models.fitted(name), path)
    return damage.entries_of(path.read_bytes())


def assert_refused(content, path, message):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        pyeoc.load(path, trusted=models.TRUSTED)


def test_a_truncated_file_is_refused(path):
    content = fuzz.saved_models(path, ["majority"])["majority"]
    for length in [*range(0, len(content), 7), len(content) - 1]:
        assert_refused(content[:length], path, "truncated")


def test_other_files_are_refused(path):
    arrays = BytesIO()
    np.savez(arrays, X=np.eye(2))
    for content in (arrays.getvalue(), pickle.dumps(models.fitted("knn")), b"a,b\n1,2\n"):
        assert_refused(content, path, r"not written by pyeoc\.save")
    with pytest.raises(FileNotFoundError):
        pyeoc.load(path.with_name("absent"))


def test_any_change_breaks_the_checksum(path):
    entries = entries_for("ecoc", path)
    for name in [name for name in entries if name != "checksum.sha256"]:
        content = entries[name]
        changed = (
            content + b" " if name == "model.json" else content[:-1] + bytes([content[-1] ^ 1])
        )
        assert_refused(damage.zipped(entries | {name: changed}, False), path, "checksum")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "format version 3.*Upgrade"),
        ('"MajorityVote"', '"os.system"', "not one of this pyeoc's classes"),
        ('"classes":', '"predict":', "MajorityVote.predict, which is not a saved field"),
        ('"classes":', '"__class__":', "not a saved field"),
        ('"classes_":', '"labels_":', "MajorityVote.labels_, which is not a saved field"),
        ('"fitted_kind_": "votes"', '"fitted_kind_": "cats"', "MajorityVote is inconsistent"),
        ('"classes": null', '"classes": {"eval": "1"}', "no known form"),
        ('"classes": null', '"classes": {"metric": ["os.getcwd", {"dict": []}]}', "not one of"),
        ('"classes": null', '"classes": {"metric": ["get_scorer", {"dict": []}]}', "not one of"),
        ('"classes": null', '"classes": ' + "[" * 5000 + "]" * 5000, "damaged"),
        ('"n_features_in_": 5', '"n_features_in_": 6', "inconsistent"),
    ],
    ids=lambda value: value[:20],
)
def test_edited_descriptions(old, new, message, path):
    entries = entries_for("majority", path)
    assert old.encode() in entries["model.json"]
    edited = entries["model.json"].decode().replace(old, new).encode()
    assert_refused(damage.zipped(entries | {"model.json": edited}), path, message)


def test_arrays_cannot_hold_objects_or_claim_memory(path):
    entries = entries_for("majority", path)
    objects = damage.npy_bytes(np.array([print], dtype=object))
    assert_refused(damage.zipped(entries | {"arrays/0.npy": objects}), path, "unsupported type")
    huge = damage.npy_bytes(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")
    assert_refused(damage.zipped(entries | {"arrays/0.npy": huge}), path, "has 8 bytes")


@pytest.mark.parametrize(
    ("name", "attribute", "change"),
    [
        ("knn", "training_codes_", lambda codes: codes + 1),
        ("knn", "training_rows_", lambda rows: rows[:, :1]),
        ("qdc", "training_rows_", lambda rows: rows[1:]),
        ("knn", "classes_", lambda classes: classes[[0, 0, 1]]),
        ("pairwise", "votes_", lambda votes: votes + 7),
        ("greedy", "weights_", lambda weights: weights * 2),
        ("paper", "support_", lambda support: support[1:]),
        ("foreign_stacking", "classes_", lambda classes: classes[1:]),
        ("estimator_pool", "classes_", lambda classes: classes[1:]),
        ("ecoc", "classes_", lambda classes: classes[1:]),
    ],
)
def test_inconsistent_arrays(name, attribute, change, path):
    entries = entries_for(name, path)
    state = json.loads(entries["model.json"])["model"]["object"]["state"]
    entry = f"arrays/{state[attribute]['array']}.npy"
    changed = damage.npy_bytes(change(np.load(BytesIO(entries[entry]))))
    assert_refused(
        damage.zipped(entries | {entry: changed}),
        path,
        r"its \w+ is inconsistent",
    )


@pytest.mark.parametrize(
    "name",
    [
        "majority",
        "naive_bayes",
        "pairwise",
        "wernecke",
        "templates",
        "product",
        "stacking",
        "pair_fusion",
        "calibrated",
        "ranks",
    ],
)
def test_a_rule_with_a_spoilt_field_is_refused_or_works(name, path):
    entries = entries_for(name, path)
    header = json.loads(entries["model.json"])
    rule = header["model"]["object"]
    state = rule["state"]
    for field in state:
        without = {key: value for key, value in state.items() if key != field}
        for rule["state"] in without, state | {field: None}, state | {field: "text"}:
            path.write_bytes(damage.zipped(entries | {"model.json": json.dumps(header).encode()}))
            try:
                loaded = pyeoc.load(path)
            except ValueError:
                continue
            assert np.allclose(loaded.predict_proba(models.new_input(name)).sum(axis=1), 1)


def test_a_short_run_of_the_fuzzer(path):
    contents = fuzz.saved_models(path, models.MODELS)
    outcomes = Counter(fuzz.run_case(seed, contents, path) for seed in range(300))
    assert outcomes["refused"] > 150 and outcomes["answered"] > 10
    assert outcomes["raised in use"] < outcomes["refused"] / 5
