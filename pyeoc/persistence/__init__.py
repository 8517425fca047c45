"""Saved models: one file of arrays and JSON, which runs no code when it is loaded."""

from collections.abc import Sequence
from typing import Any

from pyeoc._atomic import StrPath, atomic_writer
from pyeoc.persistence.archive import read_archive, write_archive
from pyeoc.persistence.foreign import dump_foreign, load_foreign
from pyeoc.persistence.reading import Reader
from pyeoc.persistence.writing import Writer

__all__ = ["load", "save"]


def save(model: Any, path: StrPath) -> None:
    """Write `model` to `path`, which is either replaced whole or left as it was.

    `model` is any pyeoc estimator, or a list or dict of them. Estimators from other libraries
    inside it need skops. A function among the parameters is a ValueError that names it.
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
    """The model that `save` wrote to `path`. A damaged or inconsistent file is a ValueError.

    `trusted` goes to skops: the types, beyond those that it trusts by default, which estimators
    from other libraries may use. The error for an untrusted type lists those that the file needs.
    """
    with open(path, "rb") as file:
        try:
            version, description, arrays, foreign = read_archive(file)
            return Reader(version, arrays, load_foreign(foreign, trusted)).restore(description)
        except ImportError:
            raise
        except ValueError as error:
            raise ValueError(f"Cannot load {path}: {error}") from error
        except Exception as error:
            # Arbitrary bytes and state fail in arbitrary ways, all of which mean the same.
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"Cannot load {path}: it is damaged ({cause}).") from error
