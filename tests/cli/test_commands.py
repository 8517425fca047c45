import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyeoc
from pyeoc import ecoc
from pyeoc.cli import main
from pyeoc.pools import RandomSubspaceKNN
from tests.support import random_probabilities, random_votes
from tests.test_report import Page

QUICK = "--replications 2 --generations 10 --objectives vote_error,compound_q -q"
SMALL_POOL = "--members 7 --objective none --rule MAJ"


def predictions(output):
    return pd.read_csv(io.StringIO(output))["prediction"].astype(str).str.lstrip("'").tolist()


def test_study_takes_text_and_gaps_without_options(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"soil": rng.choice(["clay", "sand", ""], 300), "width": rng.random(300)})
    table = table.astype(str).assign(kind=np.where(table["soil"] == "clay", "oak", "fir"))
    table.loc[:9, "width"] = ["", "#DIV/0!"] * 5
    table.to_csv("trees.csv", index=False)
    _, messages = run(f"study trees.csv --target kind {QUICK} --members 9 --csv table.csv")
    assert "300 rows" in messages and "'#DIV/0!' as missing" in messages
    assert pd.read_csv("table.csv")["accuracy"].max() == 1


def test_study_of_the_bundled_digits(run):
    output, messages = run(f"study {QUICK} --members 9 --csv table.csv")
    assert "1,797 rows, 64 features" in messages
    accuracy = pd.read_csv("table.csv").set_index("objective").loc["oracle", "accuracy"]
    assert re.search(rf"right +{100 * accuracy:.2f}", output) and "Recommended:" in output


def test_the_reports_python_rereads_the_file(run, wine, tmp_path):
    wine.assign(soil=["clay", "sand"] * 89, alcohol=[np.nan, *wine["alcohol"][1:]]).to_csv(
        "odd.csv", sep=";", header=False
    )
    options = "--no-header --drop 1 --target 15 --one-hot --missing impute --scale --members 5"
    run(f"study odd.csv {options} {QUICK} --report page.html --json all.json")
    text, variables = Page(tmp_path / "page.html").text, {}
    exec(text[text.index("from pyeoc") : text.index("The recommended members")], variables)
    document = json.loads((tmp_path / "all.json").read_text(encoding="utf-8"))
    assert variables["accuracy"] == document["recommendation"]["accuracy"] > 0.8


def test_predict_matches_columns_by_name(run, wine):
    assert "Kept" in run("fit wine.csv --target grape --members 7 -o model").out
    expected = pyeoc.load("model").predict_proba(wine.drop(columns="grape"))
    wine.iloc[:, ::-1].assign(id=range(178)).rename(columns=str.upper).to_csv(
        "new.tsv", sep="\t", index=False
    )
    output, messages = run("predict model new.tsv --proba --copy id --target grape")
    table = pd.read_csv(io.StringIO(output))
    assert table.columns.tolist() == ["ID", "prediction", "p_=cmd()", "p_barolo", "p_grignolino"]
    np.testing.assert_allclose(table.iloc[:, 2:], expected, atol=1e-9)
    assert "'=cmd()" in table["prediction"].tolist()
    assert f"Accuracy: {np.mean(wine['grape'] == predictions(output)):.2%}" in messages

    wine.drop(columns="ash").to_csv("short.csv", index=False)
    assert "lacks: 'ash'" in run("predict model short.csv", 1).err
    wine.assign(ash=[np.nan, *wine["ash"][1:]]).to_csv("gap.csv", index=False)
    assert "line 2, column 'ash'" in run("predict model gap.csv", 1).err


def test_columns_without_names_go_by_position(run, wine):
    wine[["grape", *wine.columns[:-1]]].to_csv("train.data", header=False, index=False)
    wine.iloc[:, :-1].to_csv("new.data", header=False, index=False)
    run(f"fit train.data --no-header --target 1 {SMALL_POOL} -o model")
    pyeoc.save(RandomSubspaceKNN(3).fit(wine.iloc[:, :-1].to_numpy(), wine["grape"]), "unnamed")
    for command in [
        "model train.data --no-header",
        "model new.data --no-header",
        "unnamed wine.csv --drop grape",
    ]:
        assert predictions(run(f"predict {command}").out) == wine["grape"].tolist()
    assert "no names to match" in run("predict unnamed wine.csv", 1).err


def test_text_and_gaps_are_encoded_as_in_training(run, tmp_path):
    rows = [f"{soil},{i % 3 or '?'},{soil == 'clay'}" for i, soil in enumerate(["clay", "7"] * 9)]
    (tmp_path / "a.csv").write_text("\n".join(["soil,depth,wet", *rows]))
    (tmp_path / "b.csv").write_text("depth,soil\n,7\n1,clay\n1,peat\n")
    run(f"fit a.csv --target wet --one-hot --missing impute {SMALL_POOL} --max-features 1.0 -o m")
    output, messages = run("predict m b.csv")
    assert predictions(output)[:2] == ["False", "True"] and "'peat'" in messages


def test_a_sparse_file_may_lack_its_last_features(run, tmp_path):
    (tmp_path / "train").write_text("1 1:1\n-1 2:1 3:1\n" * 4)
    (tmp_path / "new").write_text("0 1:1\n0 2:2\n")
    run(f"fit train {SMALL_POOL} --max-features 3 -o model")
    assert predictions(run("predict model new").out) == ["1", "-1"]


def test_pruning_and_fusing_a_table_of_votes(run):
    votes, y = random_votes(400, 9, 3)
    frame = pd.DataFrame(np.array(["a", "b", "c"])[np.c_[votes, y]], columns=[*"ABCDEFGHI", "true"])
    frame.to_csv("votes.csv", index=False)
    assert "9 members" in run(f"study votes.csv --votes --target true {QUICK}").err
    run("fit votes.csv --votes --target true --objective vote_error --max-members 3 --rule NB -o m")
    model = pyeoc.load("m")
    kept = frame.iloc[:, :9].loc[:, model.support_]
    expected = pyeoc.fusion.NaiveBayes().fit(kept, frame["true"]).predict(kept)
    assert kept.shape[1] == 3 and predictions(run("predict m votes.csv").out) == expected.tolist()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_fusing_probabilities(run, n_classes):
    probabilities, y = random_probabilities(200, 4, n_classes)
    np.savez("p.npz", X=probabilities[:, :, 1] if n_classes == 2 else probabilities, y=y)
    run("fit p.npz --votes --objective none --rule SUM -o m")
    expected = probabilities.mean(axis=1).argmax(axis=1).astype(str).tolist()
    assert predictions(run("predict m p.npz").out) == expected


def test_classes_vouch_for_votes_outside_the_target(run):
    votes, y = random_votes(200, 4, 3)
    np.savez("v.npz", X=votes % 2, y=y % 2 + 1)
    for command in (f"study v.npz --votes {QUICK}", "fit v.npz --votes -o m"):
        assert "--classes" in run(command, 1).err
        run(f"{command} --classes 0,1,2")
    assert run("predict m v.npz --proba").out.startswith("prediction,p_0,p_1,p_2\n")


def test_trusting_foreign_types_is_left_to_the_user(run, wine):
    run(f"fit wine.csv --target grape --pool trees {SMALL_POOL} -o model")
    output = run("predict model wine.csv --trusted sklearn.tree._tree.Tree -o -").out
    assert predictions(output) == wine["grape"].tolist()


def test_predict_writes_a_line_for_every_row_and_copies_cells_unchanged(run, tmp_path):
    rows = "".join(f"{i % 2 + i / 99},{'uv'[i % 2]}\n" for i in range(40))
    (tmp_path / "a.csv").write_text(f'"size\n(cm)",y\n{rows}', newline="")
    ids = ["1234567890123456789", "1.10", "", "NA", "12E3", " a ", "-x7", "@me"]
    rows = "".join(f"{name},{'1.1' if name else ''}\n" for name in ids)
    (tmp_path / "b.csv").write_text(f'id,"size\n(cm)"\n{rows}\n', newline="")
    for gaps, blank_row in (("--missing impute", ("u", "v")), ("", ("",))):
        run(f"fit a.csv --target y {SMALL_POOL} {gaps} -o m")
        lines = [line.split(",") for line in run("predict m b.csv --copy id").out.splitlines()[1:]]
        assert [line[0] for line in lines] == ids and lines.pop(2)[1] in blank_row
        assert {line[1] for line in lines} == {"v"}


def test_a_category_is_read_alike_in_any_batch(run, tmp_path):
    levels = ["250.00", "250", "007", "7", "1e3", "V45"]
    rows = [f"{levels[i % 6]},class {levels[i % 6]}" for i in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(["code,y", *rows]))
    run(f"fit a.csv --target y --one-hot {SMALL_POOL} --max-features 1.0 -o m")
    for batch in (levels, levels[:2], ["7"] * 400 + ["007"], ["1e3"]):
        (tmp_path / "b.csv").write_text("\n".join(["code", *batch]))
        assert predictions(run("predict m b.csv").out) == [f"class {level}" for level in batch]


def test_a_model_from_python_finds_its_own_spellings(run):
    X = pd.DataFrame({"land": ["NA", " fr", "fr"] * 20, "size": ["1.250", "2,5", "1.250"] * 20})
    model = pyeoc.EnsembleClassifier(effort="fast", random_state=0).fit(X, list("abc") * 20)
    pyeoc.save(model, "m")
    X.to_csv("new.csv", index=False)
    written = pd.read_csv(io.StringIO(run("predict m new.csv --proba").out))
    np.testing.assert_allclose(written.iloc[:, 1:], model.predict_proba(X), atol=1e-9)
    assert written["prediction"].tolist() == list("abc") * 20


def test_certain_probabilities_are_not_taken_for_votes(run, tmp_path):
    (tmp_path / "a.csv").write_text("p,q,y\n" + "0.2,0.1,1\n0.7,0.9,2\n" * 5)
    (tmp_path / "b.csv").write_text("p,q\n1,1\n")
    run("fit a.csv --votes --target y --objective none --rule SUM -o m")
    assert predictions(run("predict m b.csv").out) == ["2"]


def test_an_output_is_compressed_as_its_name_says(run):
    run("code 4 5 -o code.csv.gz")
    assert pd.read_csv("code.csv.gz", header=None).shape == (4, 5)


def test_code(run):
    output, messages = run("code 10 15 --plot code.png")
    code = np.loadtxt(io.StringIO(output), delimiter=",")
    assert code.shape == (10, 15) and ecoc.measure_code(code).min_row_distance == 8
    assert "Least row distance 8" in messages and os.path.getsize("code.png")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("study absent.csv", "absent.csv: No such file"),
        ("study wine.csv", "wine.csv: Say which column"),
        ("study wine.csv --target 99", "Give --target a name"),
        (
            "fit wine.csv --target 1 --members 5",
            "Pass --one-hot to use them as categories, --drop to",
        ),
        ("study --target grape", "need a FILE"),
        ("study wine.csv --target grape --csv wine.csv", "already an input"),
        ("study --csv absent/table.csv", "folder is missing"),
        ("study --csv -", "name a file"),
        ("study --neighbors 5000", "n_neighbors is --neighbors"),
        ("study --objectives best", "valid names are"),
        ("study --max-features 65", "n_features=64"),
        ("study wine.csv --votes --scale", "do not apply"),
        ("fit wine.csv --target grape --rule best -o model", "Unknown rule"),
        ("predict wine.csv wine.csv", "Cannot load"),
        ("code 4 1", "cannot separate"),
    ],
)
def test_an_error_is_one_line_and_leaves_no_file(run, wine, command, message):
    output, messages = run(command, status=1)
    last = messages.splitlines()[-1]
    assert not output and last.startswith("pyeoc: error: ") and message in last
    assert os.listdir() == ["wine.csv"]


def test_an_impossible_size_is_refused_before_the_file_is_read(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["study", "absent.csv", "--population", "1"])
    assert re.fullmatch(".*--population: '1' is not .* at least 2.*\n", capsys.readouterr().err)


@pytest.mark.parametrize(
    "command", ["fit", "predict", "blend", "export", "study", "code", "reproduce"]
)
def test_the_manual_has_every_option(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    manual = (Path(__file__).parents[2] / "docs/api/command-line.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]*[a-z]\b(?!-)", capsys.readouterr().out)) - {"--help"}
    assert options and options <= set(re.findall(r"--[a-z-]+", manual))
