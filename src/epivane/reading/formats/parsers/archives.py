"""Compressed files and zip archives, unpacked in memory and never past the limit."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile, ZipFile

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats import faults, limits

_CHUNK = 2**24
_MOST_FILES = 2000
_COMPRESSED: dict[str, tuple[bytes, Callable[..., Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
_NO_TABLES = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$)|/$|\.(pdf|docx?|md|xml|png|jpe?g|zip|shp|shx|sbn|sbx|prj|cpg|qmd)$",
    re.IGNORECASE,
)


def decompressed(name: str, data: bytes) -> bytes:
    """The same bytes, unless they are gzip, bzip2 or xz."""
    kind = next((kind for kind, (start, _) in _COMPRESSED.items() if re.match(start, data)), None)
    if kind is None:
        return data
    unpacked = io.BytesIO()
    try:
        with _COMPRESSED[kind][1](io.BytesIO(data)) as stream:
            while chunk := stream.read(_CHUNK):
                unpacked.write(chunk)
                limits.check_size(unpacked.tell(), name, unpacked=True)
                # The size in gzip's trailer wraps at 4 GiB, but often allows an early refusal.
                if kind == "gzip" and unpacked.tell() == _CHUNK:
                    limits.check_size(int.from_bytes(data[-4:], "little"), name, unpacked=True)
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise faults.damaged(name, kind) from None
    return unpacked.getvalue()


@contextmanager
def opened_zip(name: str, data: bytes) -> Iterator[ZipFile]:
    """No part is ever read past its stated size, so those sizes can be trusted."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            limits.check_size(sum(part.file_size for part in parts), name, unpacked=True)
            if any(part.flag_bits & 1 for part in parts):
                raise _closed(name)
            yield archive
    except NotImplementedError:  # What zipfile raises for a compression that it does not know.
        raise _closed(name) from None
    except (BadZipFile, zlib.error, EOFError, OSError, lzma.LZMAError):
        raise faults.damaged(name, "zip") from None


def is_workbook(archive: ZipFile) -> bool:
    names = {name.lower() for name in archive.namelist()}
    return bool(
        names & {"xl/workbook.xml", "xl/workbook.bin"} or {"content.xml", "mimetype"} <= names
    )


def files_in(name: str, archive: ZipFile) -> dict[str, bytes]:
    """Those that may be tables, unpacked."""
    files = sorted(file for file in archive.namelist() if not _NO_TABLES.search(file))
    if not 0 < len(files) <= _MOST_FILES:
        raise InputError(
            Message(
                "zip.files",
                "{count, plural, =0 {{name} holds no file of data.} other {{name} holds # files, "
                "and the limit is {limit}.}}",
                name=name,
                count=len(files),
                limit=_MOST_FILES,
            )
        )
    contents, size = {}, 0
    for file in files:
        contents[file] = decompressed(f"{name}/{file}", archive.read(file))
        limits.check_size(size := size + len(contents[file]), name, unpacked=True)
    return contents


def _closed(name: str) -> InputError:
    return InputError(
        Message(
            "zip.closed",
            "{name} has a password, or an unusual kind of compression. Unpack it first.",
            name=name,
        )
    )
