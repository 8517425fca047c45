"""Imports run one way."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pyeoc.outputs

ROOT = Path(pyeoc.outputs.__file__).parents[1]


def imported_parts(node):
    """The top-level parts of pyeoc that this code imports when it runs."""
    if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test):
        return
    if isinstance(node, ast.ImportFrom) and (path := node.module.split("."))[0] == "pyeoc":
        yield from path[1:2] or [alias.name for alias in node.names]
    for child in ast.iter_child_nodes(node):
        yield from imported_parts(child)


def test_there_is_no_circle_and_stages_come_before_what_uses_them():
    needs = defaultdict(set)
    for path in ROOT.rglob("*.py"):
        part = path.relative_to(ROOT).parts[0].removesuffix(".py")
        needs[part] |= set(imported_parts(ast.parse(path.read_text("utf-8")))) - {part}
    order = list(TopologicalSorter(needs).static_order())
    places = [order.index(part) for part in ("outputs", "pools", "ensemble", "cli")]
    assert places == sorted(places)
