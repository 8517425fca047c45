"""The container: a ZIP file of a JSON description, .npy arrays and a checksum."""

import json
from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from math import prod
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

import pyeoc
from pyeoc import _core

FORMAT = "pyeoc model"
VERSION = 2
ARRAY_KINDS = "biufSUMm"

_HEADER = "model.json"
_FOREIGN = "foreign.skops"
_CHECKSUM = "checksum.sha256"
# An empty array takes no bytes, so only this bounds its other dimensions.
_LONGEST_EMPTY_AXIS = 2**24


class Entry:
    """The content of one file of the archive, in parts, so that an array need not be copied."""

    def __init__(self, *parts: bytes | memoryview) -> None:
        self.parts = parts
        hashed = sha256()
        for part in parts:
            hashed.update(part)
        self.digest = hashed.digest()


def array_entry(array: NDArray[Any]) -> Entry:
    fields, header = npy.header_data_from_array_1_0(array), BytesIO()
    npy.write_array_header_1_0(header, fields)
    items = np.asarray(array).ravel("F" if fields["fortran_order"] else "C")
    return Entry(header.getvalue(), items.view(np.uint8).data)


def write_archive(
    file: BinaryIO, model: Any, arrays: Sequence[Entry], foreign: bytes | None
) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "pyeoc": pyeoc.__version__,
        "n_arrays": len(arrays),
        "model": model,
    }
    entries = {_HEADER: Entry(json.dumps(header, allow_nan=False).encode())}
    entries |= {_array_name(number): entry for number, entry in enumerate(arrays)}
    if foreign is not None:
        entries[_FOREIGN] = Entry(foreign)
    checksum = sha256(b"".join(entry.digest for entry in entries.values()))
    entries[_CHECKSUM] = Entry(checksum.hexdigest().encode())
    with ZipFile(file, "w") as archive:
        for name, entry in entries.items():
            # A bare ZipInfo has no time, so equal models give equal files.
            info = ZipInfo(name)
            info.file_size = sum(map(len, entry.parts))
            with archive.open(info, "w") as stream:
                stream.writelines(entry.parts)


def read_archive(file: BinaryIO) -> tuple[int, Any, list[NDArray[Any]], bytes | None]:
    """The version, the description of the model, its arrays, and what skops wrote, if anything."""
    try:
        archive = ZipFile(file)
    except BadZipFile:
        raise ValueError("it is truncated, or was not written by pyeoc.save.") from None
    with archive:
        size = sum(entry.file_size for entry in archive.infolist())
        _core.require_memory(2.0 * size, "its contents")
        checksum = sha256()

        def read(name: str) -> bytes:
            content = archive.read(name)
            checksum.update(sha256(content).digest())
            return content

        names = archive.namelist()
        header = _check_header(json.loads(read(_HEADER)) if _HEADER in names else None)
        arrays = [_parse_array(read(_array_name(i))) for i in range(header["n_arrays"])]
        foreign = read(_FOREIGN) if _FOREIGN in names else None
        if archive.read(_CHECKSUM) != checksum.hexdigest().encode():
            raise ValueError("its checksum does not match: it has changed since it was saved.")
    return header["version"], header["model"], arrays, foreign


def _array_name(number: int) -> str:
    return f"arrays/{number}.npy"


def _check_header(header: Any) -> dict[str, Any]:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("it was not written by pyeoc.save.")
    if header["version"] not in (1, VERSION):
        raise ValueError(
            f"it is in format version {header['version']!r}, and pyeoc {pyeoc.__version__} reads "
            f"versions 1 to {VERSION}. Upgrade pyeoc."
        )
    return header


def _parse_array(content: bytes) -> NDArray[Any]:
    """Checks the header against the bytes at hand before anything is allocated."""
    stream = BytesIO(content)
    npy.read_magic(stream)
    shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
    n_bytes = len(content) - stream.tell()
    if dtype.kind not in ARRAY_KINDS:
        raise ValueError(f"it holds an array of the unsupported type {dtype}.")
    longest = max(n_bytes, _LONGEST_EMPTY_AXIS)
    if prod(shape) * dtype.itemsize != n_bytes or not all(0 <= n <= longest for n in shape):
        raise ValueError(f"an array of shape {shape} and type {dtype} has {n_bytes} bytes.")
    values = np.frombuffer(content, dtype, offset=stream.tell()).astype(dtype.newbyteorder("="))
    return values.reshape(shape, order="F" if fortran_order else "C")
