"""Saved models: one file of arrays and JSON, which runs no code when it is loaded."""

from collections.abc import Sequence
from typing import Any

from pyeoc._atomic import StrPath, atomic_writer
from pyeoc._errors import prefixed
from pyeoc.persistence.archive import read_archive, write_archive
from pyeoc.persistence.foreign import dump_foreign, load_foreign
from pyeoc.persistence.reading import Reader
from pyeoc.persistence.writing import Writer

__all__ = ["load", "save"]


def save(model: Any, path: StrPath) -> None:
    """Write a model to a file that runs no code when it is loaded.

    Parameters
    ----------
    model : estimator, or a list or dict of estimators
        Any pyeoc estimator, or a Pipeline or another object that holds some. Estimators from
        other libraries need skops. A `scoring` or an objective may be a function of
        `sklearn.metrics`, or a `functools.partial` of one.
    path : str or path-like
        The file. It is either replaced whole or left as it was.

    Raises
    ------
    ValueError
        Naming the part of the model that cannot be stored, such as a function of yours.

    See Also
    --------
    load : Read the model back.

    Examples
    --------
    >>> import pyeoc
    >>> from pyeoc.fusion import MajorityVote
    >>> pyeoc.save(MajorityVote().fit([["a", "a", "b"], ["b", "b", "a"]], ["a", "b"]), "vote.pyeoc")
    """
    writer = Writer()
    try:
        description = writer.describe(model, type(model).__name__)
    except RecursionError:
        raise ValueError("Cannot save a model that contains itself.") from None
    foreign = dump_foreign(writer.foreign)
    with atomic_writer(path) as file:
        write_archive(file, description, writer.arrays, foreign)


def load(path: StrPath, trusted: Sequence[str | type] | None = None) -> Any:
    """Read a model that `save` wrote, in this or an earlier version of pyeoc.

    Parameters
    ----------
    path : str or path-like
        The file.
    trusted : list of str or type, default=None
        The types that estimators from other libraries may use, beyond those that skops trusts.
        The error for an untrusted type lists those that the file needs.

    Returns
    -------
    object
        The model.

    Raises
    ------
    ValueError
        If the file is damaged or inconsistent, or holds an untrusted type.

    Examples
    --------
    >>> import pyeoc
    >>> from pyeoc.fusion import MajorityVote
    >>> pyeoc.save(MajorityVote().fit([["a", "a", "b"], ["b", "b", "a"]], ["a", "b"]), "vote.pyeoc")
    >>> pyeoc.load("vote.pyeoc").predict([["b", "a", "b"]]).tolist()
    ['b']
    """
    if trusted is not None and not isinstance(trusted, list | tuple):
        raise ValueError(f"trusted must be a list of type names; got {trusted!r}.")
    with open(path, "rb") as file:
        try:
            version, description, arrays, foreign = read_archive(file)
            objects = load_foreign(foreign, trusted or [], version)
            return Reader(version, arrays, objects).restore(description)
        except ImportError:
            raise
        except ValueError as error:
            raise prefixed(f"Cannot load {path}: ", error) from error
        except Exception as error:
            # Arbitrary bytes and state fail in arbitrary ways, all of which mean the same.
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"Cannot load {path}: it is damaged ({cause}).") from error
