"""Where results and messages go, and the checks that nothing is lost on the way."""

import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pyeoc._atomic import atomic_writer, open_descriptor
from pyeoc._compression import compress

if TYPE_CHECKING:
    import pandas as pd

_STREAMS = {0: "standard input", 1: "standard output", 2: "standard error"}


def prepare_stdout() -> None:
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        # Unbuffered, Python does not notice that a write was cut short, as on a full disk.
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(io.FileIO(1, "w", closefd=False)))
    sys.stdout.reconfigure(encoding="utf-8")


def discard(*streams: TextIO) -> None:
    """Python flushes each stream again at exit, which would fail aloud for a broken one."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def flush_or_discard(stream: TextIO) -> None:
    try:
        stream.flush()
    except OSError:
        discard(stream)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Fail before the work starts if its result could not be kept, or would replace something."""
    sources = [_identity(0 if path == "-" else path) for path in inputs if path]
    taken = dict.fromkeys(sources, "an input")
    streams = {_identity(number): name for number, name in _STREAMS.items()}
    for path in filter(None, outputs):
        if path == "-":
            raise ValueError("This output cannot go to standard output; name a file.")
        if (identity := _identity(path)) is None:
            continue
        is_stream = open_descriptor(path) is not None
        if role := taken.get(identity) or (not is_stream and streams.get(identity)):
            raise ValueError(f"{path} is already {role}; choose another name.")
        if is_stream:
            continue
        real = Path(os.path.realpath(path))
        if real.is_dir():
            raise ValueError(f"{path} is a folder; name a file.")
        if not (real.parent.is_dir() and os.access(real.parent, os.W_OK)):
            raise ValueError(f"{path} cannot be written: its folder is missing or read-only.")
        taken[identity] = "another output"


def _identity(file: str | int) -> object:
    """Equal for every name of one file, which need not exist yet. None for a pipe or a device."""
    with suppress(OSError):
        status = os.stat(file)
        is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
        return (status.st_dev, status.st_ino) if is_stored else None
    return os.path.realpath(file) if isinstance(file, str) else None


def emit(text: str, path: str | None) -> None:
    """Write to standard output or to a file, which is compressed if its extension says so."""
    if path is None:
        sys.stdout.write(text)
        return
    with atomic_writer(path) as file:
        file.write(compress(text.encode(), Path(path)))


def emit_table(copied: "pd.DataFrame", made: "pd.DataFrame", path: str | None) -> None:
    """Write a CSV of the user's `copied` cells, and then of the columns that were `made`."""
    from pyeoc._csv_text import csv_text

    for name, cells in copied.items():
        if cells.str.startswith("=").any():
            tell(f"pyeoc: warning: a spreadsheet would run the formulas copied from {name!r}.")
    emit(csv_text(made, copied), path)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
