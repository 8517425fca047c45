"""Writing a file so that it is either whole or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

StrPath = str | os.PathLike[str]

_MAX_LINKS = 40


def open_descriptor(path: StrPath) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3, or a link to it, stands for."""
    name, descriptors = os.path.abspath(path), os.path.realpath("/dev/fd")
    for _ in range(_MAX_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == descriptors:
            return int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


@contextmanager
def atomic_writer(path: StrPath) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    if (descriptor := open_descriptor(path)) is not None:
        # A shell's redirection keeps its place and mode, so that a log grows and is not replaced.
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
        return
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device must be written to, not replaced.
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid4().hex}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with atomic_writer(path) as file:
        file.write(text.encode())
