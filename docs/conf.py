"""The manual as a site: sphinx-build -W docs OUT."""

import re

import pyeoc

project = "pyeoc"
release = pyeoc.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]

html_theme = "furo"
html_title = "pyeoc"
html_show_copyright = False

myst_enable_extensions = ["deflist", "dollarmath"]
myst_dmath_allow_digits = False
myst_dmath_allow_space = False
myst_heading_anchors = 4

default_role = "code"
autodoc_default_options = {"members": True, "inherited-members": "tuple,BaseException"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False


def _skip_scikit_learn(app, what, name, member, skip, options):
    """Its methods' docstrings point into its own manual."""
    return True if str(getattr(member, "__module__", "")).startswith("sklearn") else None


def _escape_shapes(app, what, name, value, options, lines):
    """A name such as n_features_in_ in a parameter's shape would be read as a link."""
    for number, line in enumerate(lines):
        if re.match(r"\s*(\*\*|:).* : ", line):
            head, _, shape = line.partition(" : ")
            lines[number] = head + " : " + re.sub(r"(?<=[a-z])_(?![\w`])", r"\\_", shape)


def setup(app):
    app.connect("autodoc-skip-member", _skip_scikit_learn)
    app.connect("autodoc-process-docstring", _escape_shapes, priority=900)
