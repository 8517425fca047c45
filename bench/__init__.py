"""Comparisons with peers. Run a module as `python -m bench.<name>`."""
