import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score

import pyeoc
from tests.test_report import Page

N_ROWS = 160
FAST = "--target churned --effort fast"


@pytest.fixture
def customers(run):
    """A table as a spreadsheet holds it. The label follows from the branch and the income."""
    rng = np.random.default_rng(0)
    branch, income = rng.choice(["007", "012", "300"], N_ROWS), rng.uniform(500, 9000, N_ROWS)
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(N_ROWS) + 1000,
            "branch": branch,
            "income": [f"{value:,.2f}" for value in income],
            "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=N_ROWS), "D"),
            "children": rng.choice(["0", "1", "2", "3+", ""], N_ROWS),
            "<b>note</b>": None,
            "churned": np.where((branch == "007") & (income > 2000), "yes", "no"),
        }
    )
    frame.loc[3, "income"] = "#DIV/0!"
    frame.to_csv("customers.csv", index=False)
    return frame


def table(output):
    return pd.read_csv(io.StringIO(output))


def test_a_table_as_it_comes_needs_only_its_target(run, customers):
    printed = run("fit customers.csv --target churned").out.lower()
    for words in ("roc auc", "log loss", "balanced accuracy", "majority", "customer_id", "#div/0!"):
        assert words in printed


def test_each_format_gives_the_frames_own_model(run, customers):
    pytest.importorskip("openpyxl"), pytest.importorskip("pyarrow")
    X = customers.drop(columns="churned")
    model = pyeoc.EnsembleClassifier(effort="fast", random_state=0).fit(X, customers["churned"])
    customers.to_excel("customers.xlsx", index=False)
    customers.to_parquet("customers.parquet")
    for name in ("customers.csv", "customers.xlsx", "customers.parquet"):
        run(f"fit {name} {FAST} -o model")
        proba = table(run(f"predict model {name} --proba").out).iloc[:, 1:]
        np.testing.assert_allclose(proba, model.predict_proba(X), atol=1e-6)


def test_predict_reads_a_row_alone_as_in_its_table_and_scores_it(run, customers):
    run(f"fit customers.csv {FAST} --scoring f1 -o model")
    output, messages = run("predict model customers.csv --proba --target churned")
    whole, y = table(output), customers["churned"]
    assert whole["prediction"].tolist() == pyeoc.load("model").predict(customers).tolist()
    assert f"ROC AUC: {roc_auc_score(y, whole['p_yes']):.4f}" in messages
    assert f"Log loss: {log_loss(y, whole['p_yes']):.4f}" in messages
    assert f"Balanced accuracy: {balanced_accuracy_score(y, whole['prediction']):.2%}" in messages
    assert f"alone: {(y == 'no').mean():.2%}" in messages
    for row in range(5):
        customers.iloc[[row], 1:5].to_csv("one.csv", index=False)
        alone = table(run("predict model one.csv --proba").out)
        assert alone["p_yes"][0] == pytest.approx(whole["p_yes"][row], abs=1e-9)


def test_codes_and_labels_with_leading_zeros_are_read_as_in_python(run):
    codes = pd.Series(["01", "22", "33", "44"] * 20)
    X, y = (
        pd.DataFrame({"code": codes}),
        codes.map({"01": "01", "22": "02", "33": "01", "44": "10"}),
    )
    X.assign(churned=y).to_csv("a.csv", index=False)
    run(f"fit a.csv {FAST} --class-weight 01=2 -o model")
    model = pyeoc.EnsembleClassifier(effort="fast", class_weight={"01": 2}, random_state=0).fit(
        X, y
    )
    assert pyeoc.load("model").encoder_.kinds_ == model.encoder_.kinds_ == ["category"]
    written = pd.read_csv(io.StringIO(run("predict model a.csv --proba").out), dtype=str)
    assert written.pop("prediction").tolist() == y.tolist()
    assert written.columns.tolist() == ["p_01", "p_02", "p_10"]
    np.testing.assert_allclose(written.astype(float), model.predict_proba(X), atol=1e-6)


def test_options_reach_the_model(run, customers):
    customers.assign(churned=customers["churned"].map({"no": 0, "yes": 1})).to_csv(
        "a.csv", index=False
    )
    options = "--scoring roc_auc --time-limit 60 --class-weight 0=1,1=5 --compact --dependence none"
    messages = run(f"fit a.csv {FAST} {options} --keep 1 --progress -o model").err
    model = pyeoc.load("model")
    wanted = {"scoring": "roc_auc", "time_limit": 60, "class_weight": {0: 1, 1: 5}, "compact": True}
    assert model.get_params().items() >= (wanted | {"dependence": "none"}).items()
    assert model.encoder_.kinds_[0] == "number" and re.search(r"\[#+", messages)


def test_classes_name_the_positive_one(run, customers):
    printed = run(f"fit customers.csv {FAST} --scoring f1 --classes yes,no -o model")
    assert pyeoc.load("model").classes_.tolist() == ["yes", "no"] and "warning" not in printed.err


def test_the_report(run, customers):
    printed = run(f"fit customers.csv {FAST} --report page.html").out
    page = Page(Path("page.html"))
    assert all(line in page.text for line in printed.splitlines()) and "Leaderboard" in page.text
    assert "b" not in page.tags and "<b>note</b>" in page.text
    assert len(page.links) == 3 and all(link.startswith("data:image/png") for link in page.links)


def test_export(run, customers):
    runtime = pytest.importorskip("onnxruntime")
    X = customers[["branch", "joined"]]
    X.assign(churned=customers["churned"]).to_csv("a.csv", index=False)
    run(f"fit a.csv {FAST} --compact -o model")
    assert "--times-as-seconds" in run("export model -o model.onnx", 1).err
    assert not Path("model.onnx").exists()
    run("export model -o model.onnx --times-as-seconds")
    seconds = (X[["joined"]] - pd.Timestamp("1970")) / pd.Timedelta(seconds=1)
    feeds = {"branch": X[["branch"]].to_numpy(object), "joined": seconds.to_numpy()}
    session = runtime.InferenceSession("model.onnx")
    (proba,) = session.run(["probabilities"], {i.name: feeds[i.name] for i in session.get_inputs()})
    np.testing.assert_allclose(proba, pyeoc.load("model").predict_proba(X), atol=1e-4)
