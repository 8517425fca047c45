"""Compressed files, known by their extension."""

import bz2
import gzip
import io
import lzma
import zlib
from pathlib import PurePath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

CODECS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}

_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, BadZipFile)


def decompress(content: bytes, name: PurePath) -> tuple[bytes, PurePath]:
    """The content and the name of the file inside. Any other file comes back as it is."""
    suffix = name.suffix.lower()
    try:
        if suffix in CODECS:
            return CODECS[suffix].decompress(content), name.with_suffix("")
        if suffix != ".zip":
            return content, name
        with ZipFile(io.BytesIO(content)) as archive:
            files = [
                file
                for file in archive.namelist()
                if not file.endswith("/") and not PurePath(file).name.startswith(".")
            ]
            if len(files) == 1:
                return archive.read(files[0]), PurePath(files[0])
    except _DAMAGE as error:
        raise ValueError(f"The {suffix} file cannot be unpacked: {error}.") from None
    raise ValueError(f"The archive must hold one file; it holds {len(files)}.")


def compress(content: bytes, name: PurePath) -> bytes:
    """What a file of this name should hold."""
    suffix = name.suffix.lower()
    if suffix == ".gz":
        # On predictions, the default level takes twelve times as long to save a fifteenth.
        return gzip.compress(content, compresslevel=1)
    if suffix != ".zip":
        return CODECS[suffix].compress(content) if suffix in CODECS else content
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(name.stem, content)
    return packed.getvalue()
