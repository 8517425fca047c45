"""The manual's and the docstrings' examples run, links lead somewhere, and help is complete."""

import doctest
import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import pytest
from numpydoc.docscrape import NumpyDocString

import pyeoc

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
}
MODULES = [
    import_module(module.name)
    for module in pkgutil.walk_packages(pyeoc.__path__, "pyeoc.")
    if module.name not in ("pyeoc.__main__", "pyeoc._core")
]
DOCTESTS = {
    test.name: test
    for module in MODULES
    for test in doctest.DocTestFinder().find(module, globs={})
    if test.examples
}
MAIN_METHODS = ("fit", "predict", "predict_proba", "transform")


def public_objects():
    """The classes and functions that `pyeoc` and its top-level modules list in `__all__`."""
    found = {}
    for module in [*(m for m in MODULES if re.fullmatch(r"pyeoc\.[a-z]\w*", m.__name__)), pyeoc]:
        for name in getattr(module, "__all__", ()):
            value = getattr(module, name)
            if inspect.isclass(value) or inspect.isfunction(value):
                found.setdefault(value, f"{module.__name__}.{name}")
    return {name: value for value, name in found.items()}


PUBLIC = public_objects()


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def scratch_folder(tmp_path, monkeypatch):
    from matplotlib import pyplot

    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("page", sorted(filter(examples, PAGES)))
def test_examples_run(page, scratch_folder):
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page, "exec"), namespace)


@pytest.mark.parametrize("name", sorted(DOCTESTS))
def test_docstring_examples_print_what_they_show(name, scratch_folder):
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(DOCTESTS[name], out=report.append).failed, "".join(report)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", PAGES[page].read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def gaps_in_help(value):
    """What the docstring of a class, function or method leaves unsaid about a call."""
    doc, signature = NumpyDocString(inspect.getdoc(value) or ""), inspect.signature(value)
    # A record's fields are its parameters.
    entries = doc["Parameters"] + doc["Other Parameters"] + doc["Attributes"]
    described = {name.strip("*\\ ") for entry in entries for name in entry.name.split(",")}
    gaps = [name for name in signature.parameters if name not in described | {"self"}]
    gaps = [f"parameter {name}" for name in gaps if not name.startswith("_")]
    returns = inspect.isfunction(value) and signature.return_annotation not in (None, NoReturn)
    if returns and not doc["Returns"] + doc["Yields"]:
        gaps.append("Returns")
    return gaps if any(doc["Summary"]) else ["a docstring"]


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_public_names_have_full_help(name):
    value = PUBLIC[name]
    is_interface = getattr(value, "_is_protocol", False)
    if is_interface or (inspect.isclass(value) and issubclass(value, Exception)):
        assert value.__doc__
        return
    gaps = gaps_in_help(value) + ([] if ">>>" in (value.__doc__ or "") else ["Examples"])
    for method in MAIN_METHODS:
        function = inspect.unwrap(getattr(value, method, None))
        if inspect.isfunction(function) and function.__module__.startswith("pyeoc."):
            gaps += [f"{gap} of {method}" for gap in gaps_in_help(function)]
    assert not gaps, f"lacks {', '.join(gaps)}"


def test_the_reference_lists_every_public_name():
    reference = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/api/*.md"))
    listed = set(
        re.findall(r"\.\. auto(?:class|function|exception):: (?:[\w.]+\.)?(\w+)", reference)
    )
    whole_modules = set(re.findall(r"\.\. automodule:: ([\w.]+)", reference))
    places = [name.rpartition(".") for name in PUBLIC]
    assert [f"{m}.{n}" for m, _, n in places if n not in listed and m not in whole_modules] == []
