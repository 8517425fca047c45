import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from pyeoc import EnsembleClassifier

N_ROWS = 150
IDS = [f"{i:04}" for i in range(N_ROWS)]
TEST_IDS = ["007", "1.10", "1.1", "NA", "-x", "12345678901234567890", *IDS[:14]]
COMMAND = "blend oof --truth train.csv --target y --test test"


def pool(labels):
    """Three models with independent errors: out-of-fold and test probabilities, and the labels."""
    rng = np.random.default_rng(0)
    codes = np.arange(N_ROWS + len(TEST_IDS)) % len(labels)
    scores = {
        n: rng.normal(size=(len(codes), len(labels))) + np.eye(len(labels))[codes] for n in "abc"
    }
    proba = {name: softmax(values, axis=1) for name, values in scores.items()}
    oof, test = ({n: p[rows] for n, p in proba.items()} for rows in np.s_[:N_ROWS, N_ROWS:])
    y = np.array(labels)[codes[:N_ROWS]]
    pd.DataFrame({"id": IDS, "x": 0.5, "y": y}).to_csv("train.csv", index=False)
    Path("oof").mkdir()
    Path("test").mkdir()
    return oof, test, y


def blended(oof, test, y, **options):
    model = EnsembleClassifier("precomputed", random_state=0, **options).fit(oof, y)
    return model, model.predict_proba(test)


def submission(text):
    return pd.read_csv(io.StringIO(text), dtype={"id": str}, keep_default_na=False)


@pytest.fixture
def binary(run):
    oof, test, y = pool(["no", "yes"])
    for folder, members, ids in (("oof", oof, IDS), ("test", test, TEST_IDS)):
        for name, proba in members.items():
            pd.DataFrame({"id": ids, "y": proba[:, 1]}).to_csv(f"{folder}/{name}.csv", index=False)
    return oof, test, y


def test_files_of_any_form_and_order_give_the_librarys_blend(run):
    pytest.importorskip("pyarrow")
    oof, test, y = pool(["no", "yes"])
    for role, members, ids in (("oof", oof, IDS), ("test", test, TEST_IDS)):
        a = pd.DataFrame({"id": ids, "fold": 1, "p_no": members["a"][:, 0]})
        a.sample(frac=1, random_state=0).to_csv(f"{role}/{role}_a.csv.gz")
        b = pd.DataFrame({"yes": members["b"][:, 1], "no": members["b"][:, 0], "ID": ids})
        b[::-1].to_parquet(f"{role}/b-{role}.parquet")
        np.save(f"{role}/c.npy", members["c"][:, 1])
    assert "Pass its rows' ids with --sample" in run(COMMAND, 1).err
    pd.DataFrame({"id": TEST_IDS, "y": 0}).to_csv("sample.csv", index=False)
    printed = run(f"{COMMAND} --sample sample.csv --columns id,chance -o out.csv").out

    model, expected = blended(oof, test, y)
    written = submission(Path("out.csv").read_text(encoding="utf-8"))
    assert written.columns.tolist() == ["id", "chance"] and written["id"].tolist() == TEST_IDS
    np.testing.assert_allclose(written["chance"], expected[:, 1], atol=1e-6)
    for name, weight in zip("abc", model.weights_, strict=True):
        assert re.search(rf"^{name} +{weight:.3f} ", printed, re.MULTILINE)
    best = min(-np.log(p[np.arange(N_ROWS), (y == "yes").astype(int)]).mean() for p in oof.values())
    gain = best - model.estimated_scores_["log_loss"]
    assert gain > 0 and float(re.search(r"Gain: (\S+)\.", printed)[1]) == pytest.approx(
        gain, abs=1e-4
    )


def test_several_classes_go_by_name_or_in_order(run):
    oof, test, y = pool([1, 2, 3])
    for role, members, ids in (("oof", oof, IDS), ("test", test, TEST_IDS)):
        for name, columns in zip("abc", ([0, 1, 2], [1, 2, 3], ["p_1", "p_2", "p_3"]), strict=True):
            frame = pd.DataFrame(members[name], pd.Index(ids, name="id"), columns)
            (frame if name == "a" else frame.iloc[:, ::-1]).to_csv(f"{role}/{name}.csv")
    _, expected = blended(oof, test, y)
    np.testing.assert_allclose(submission(run(COMMAND).out)[["1", "2", "3"]], expected, atol=1e-6)
    named = submission(run(f"{COMMAND} --columns class_3,class_1,class_2").out)
    np.testing.assert_allclose(named.iloc[:, 1:], expected[:, [2, 0, 1]], atol=1e-6)
    labels = submission(run(f"{COMMAND} --columns kind").out)["kind"]
    assert labels.tolist() == (expected.argmax(axis=1) + 1).tolist()


def test_a_score_on_labels_writes_labels(run, binary):
    model, _ = blended(*binary, scoring="f1")
    written = submission(run(f"{COMMAND} --scoring f1").out)
    assert written["y"].tolist() == model.predict(binary[1]).tolist()


def test_the_labels_may_stand_in_the_models_own_files(run, binary):
    expected = run(COMMAND).out
    for name, proba in binary[0].items():
        pd.DataFrame({"id": IDS, "y": binary[2], "oof": proba[:, 1]}).to_csv(f"oof/{name}.csv")
    assert run("blend oof --target y --test test").out == expected


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("oof/b.csv", lambda rows: rows[1:], "lacks 1 id of train.csv: '0000'"),
        ("oof/b.csv", lambda rows: rows.replace("0003", "3"), "has 1 extra id: '3'"),
        ("test/c.csv", lambda rows: rows[:-1], "lacks 1 id of test"),
        ("test/a.csv", lambda rows: rows.replace("1.10", "1.1"), "repeated, such as '1.1' (line 4"),
        ("train.csv", lambda rows: rows.replace("0003", "0002"), "repeated, such as '0002'"),
        ("oof/b.csv", lambda rows: rows.drop(columns="id"), "no column 'id'"),
        ("oof/b.csv", lambda rows: rows.assign(y=1 - rows["y"]), "name its column p_no"),
        ("oof/b.csv", lambda rows: rows.assign(y=rows["y"] * 9), "not between 0 and 1"),
        ("oof/b.csv", lambda rows: rows.assign(y=rows["y"].shift()), "missing (line 2"),
        ("oof/b.csv", lambda rows: rows.assign(y=rows.index % 2), "true labels themselves"),
        ("oof/b.csv", lambda rows: rows.assign(u=0.9, v=0.9), "sum to 1.8"),
    ],
)
def test_a_bad_file_is_refused_by_name(run, binary, file, spoil, message):
    spoil(submission(Path(file).read_text(encoding="utf-8"))).to_csv(file, index=False)
    error = run(f"{COMMAND} -o out.csv", 1).err
    assert f"error: {Path(file)}: " in error and message in error and not Path("out.csv").exists()


def test_whole_numbers_as_ids_are_joined_in_any_order(run, binary):
    expected = submission(run(COMMAND).out)["y"]
    for file in Path().rglob("*.csv"):
        rows = pd.read_csv(file).assign(id=lambda rows: 3 * rows.index)
        (rows[::-1] if file.stem == "c" else rows).to_csv(file, index=False)
    written = submission(run(COMMAND).out)
    assert written["id"].tolist() == [str(3 * i) for i in range(len(TEST_IDS))]
    np.testing.assert_allclose(written["y"], expected, atol=1e-9)


def test_ids_of_another_name_are_not_passed_over(run, binary):
    expected = run(COMMAND).out.replace("id,", "key,", 1)
    for file in Path().rglob("*.csv"):
        file.write_text(file.read_text(encoding="utf-8").replace("id,", "key,", 1))
    assert "--id key" in run(COMMAND, 1).err
    assert run(f"{COMMAND} --id key").out == expected


def test_each_model_needs_both_files_and_none_is_replaced(run, binary):
    assert "already an input" in run(f"{COMMAND} -o test/a.csv", 1).err
    Path("test/b.csv").unlink()
    assert "b.csv has no test file" in run(COMMAND, 1).err


def test_the_guides_command_runs(run):
    guide = (Path(__file__).parents[2] / "docs/guide/blend.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", guide, re.M | re.S)), names := {})
    (command,) = re.findall(r"^```sh\npyeoc (.*?)^```", guide, re.M | re.S)
    run(" ".join(shlex.split(command.replace("\\\n", ""))))
    written = pd.read_csv("submission.csv", index_col="id")["p_benign"]
    assert ((written > 0.5) == names["y_test"]).mean() > 0.9
