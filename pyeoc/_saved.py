"""How a class states what `pyeoc.save` writes of it.

A class that can be saved has a `_saved` table in its own body, which maps the name of each fitted
field in the file to the attribute that holds it. Renaming an attribute then changes only the
table's value, not the format. Tables add up along the bases. Constructor parameters, and so a
dataclass's fields, are saved without being listed, and a listed attribute that is absent is
skipped. Values are read through `__getstate__`. Three more members are optional:

`_check_state(self)`
    Raises a ValueError if the fields of a loaded, fitted object disagree with each other.
`_upgrade(cls, state)`
    A classmethod that turns the class's fields in format 1 into today's, both by their names in
    the file. The objects among them are already built; one whose class no longer exists is a
    `types.SimpleNamespace` of its fields.
`_saved_name`
    The class's name in the file, if that is not its name in Python.
"""


def saved_as(*attributes: str) -> dict[str, str]:
    """The table for attributes that have the same names in the file."""
    return {attribute: attribute for attribute in attributes}


def require(condition: object, problem: str) -> None:
    """One line of a `_check_state`."""
    if not condition:
        raise ValueError(problem)
