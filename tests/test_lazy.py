import importlib
import subprocess
import sys

import pytest

import pyeoc
from pyeoc._lazy import defer_package


@pytest.fixture
def package(tmp_path, monkeypatch):
    """`outer.inner` notes each time that it runs in `outer.runs`."""
    (tmp_path / "outer/inner").mkdir(parents=True)
    (tmp_path / "outer/__init__.py").write_text("runs = []")
    (tmp_path / "outer/inner/leaf.py").write_text("VALUE = 7")
    (tmp_path / "outer/inner/__init__.py").write_text(
        "import outer\nouter.runs.append(1)\nfrom .leaf import VALUE"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("outer")
    for name in ("outer", "outer.inner", "outer.inner.leaf"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "use",
    [
        "from outer.inner import VALUE",
        "from outer.inner.leaf import VALUE",
        "import outer.inner; VALUE = outer.inner.VALUE",
    ],
)
def test_a_deferred_package_runs_once_when_it_is_used(package, use):
    defer_package("outer.inner")
    exec("import outer.inner; from outer import inner", {})
    assert package.runs == []
    exec(use, names := {})
    assert names["VALUE"] == 7
    defer_package("outer.inner")
    assert not hasattr(package.inner, "absent")
    assert package.runs == [1]


@pytest.mark.parametrize("module", [pyeoc, pyeoc.pools, pyeoc.ecoc])
def test_every_public_name_loads(module):
    assert all(getattr(module, name) is not None for name in module.__all__)
    assert not hasattr(module, "absent")


def test_the_default_classifier_needs_none_of_scikit_learns_learners():
    program = (
        "import sys, numpy, pyeoc\n"
        "X = numpy.random.default_rng(0).random((60, 3))\n"
        "pyeoc.EnsembleClassifier().fit(X, X[:, 0] > 0.5).predict(X)\n"
        "print('sklearn.metrics' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
