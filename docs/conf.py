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
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,tuple"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False

# scikit-learn adds these to every estimator, with docstrings that point into its own manual.
_ROUTING_METHOD = re.compile(r"set_\w+_request|set_output")


def _skip_routing(app, what, name, member, skip, options):
    return True if _ROUTING_METHOD.fullmatch(name) else None


def setup(app):
    app.connect("autodoc-skip-member", _skip_routing)
