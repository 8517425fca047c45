import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_classification

from pyeoc.plots.canvas import png_bytes
from pyeoc.reproduce import digits, ecoc, trees, uci
from pyeoc.reproduce.findings import Settings
from pyeoc.study import runner


def numbers(cell):
    return [float(number) for number in re.findall(r"\d+\.?\d*", cell)]


def test_kunchevas_tables_come_out_as_published():
    findings = ecoc.reproduce(Settings(n_replications=2))
    exhaustive, separation, simulation, _ = findings.tables.values()
    for cell in [*exhaustive["Code word"], *separation.iloc[:, 1:].to_numpy().ravel()]:
        ours, published = numbers(cell)
        assert ours == published
    accuracies = [numbers(cell)[0] for cell in simulation.iloc[:, -1]]
    assert accuracies == pytest.approx([0.55424, 0.69632], abs=0.015)


def test_only_the_published_protocol_lets_the_rules_see_memorised_votes(monkeypatch, tmp_path):
    X, y = make_classification(400, 8, flip_y=0.3, random_state=0)
    pd.DataFrame(X).add_prefix("f").assign(**{"class": y}).to_csv(
        tmp_path / "pima.csv", index=False
    )
    monkeypatch.setattr(uci, "PROBLEMS", {"pima": (200, 200, 4)})
    monkeypatch.setattr(uci, "_N_SPLITS", 1)
    findings = uci.reproduce(Settings(tmp_path, n_replications=4))
    published, left_out, _ = findings.tables.values()
    assert published["MAJ"].equals(left_out["MAJ"]) and not published["BKS"].equals(left_out["BKS"])
    assert numbers(published["MAJ"][0])[1] == 78.94
    assert png_bytes(findings.figures["pcm-gain-against-diversity"]).startswith(b"\x89PNG")


@pytest.fixture
def small_digits(monkeypatch, tmp_path):
    X, y = load_digits(return_X_y=True)
    np.savez(tmp_path / "digits132.npz", X=X[:500], y=y[:500])
    for module in (runner, trees):
        monkeypatch.setattr(module, "PAPER_SIZES", (100, 100, 100))
    return Settings(tmp_path, n_replications=1)


def test_the_digits_tables(small_digits, monkeypatch):
    monkeypatch.setattr(digits, "_FURTHER_RULES", ("MAJ", "STACK"))
    monkeypatch.setattr(digits, "_FURTHER_OBJECTIVES", ("compound_q",))
    findings = digits.reproduce(small_digits)
    _, table_4, table_5, table_6, table_7, further, gains = findings.tables.values()
    assert numbers(table_4["PCM-MAJ"][1])[1] == 96.94 and len(table_5) == len(table_6) == 10
    mean_lead = numbers(table_4["MAJ"][1])[0] - np.mean([numbers(c)[0] for c in table_6["MAJ"]])
    ends = re.findall(r"-?[\d.]+", table_7.iloc[0, 2])[:2]
    assert np.mean(list(map(float, ends))) == pytest.approx(mean_lead, abs=0.02)
    assert list(findings.figures) == ["ko-figure-3", "ko-figure-4"] and "STACK" in further
    gains = gains.astype(float)
    assert gains["Average member"].is_monotonic_increasing
    np.testing.assert_allclose(gains["Gain"], gains["PCM-MAJ"] - gains["MAJ"], atol=0.02)


def test_bagging_and_boosting(small_digits, monkeypatch):
    monkeypatch.setattr(trees, "_N_TREES", 6)
    monkeypatch.setattr(trees, "_BOOSTED_DEPTH", 4)
    for table in trees.reproduce(small_digits).tables.values():
        assert table["Members"][0] == "6" and float(table["MAJ"][0]) > 40
