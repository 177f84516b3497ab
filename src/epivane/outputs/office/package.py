"""What Word and Excel files share: a zip of XML parts, the same each time that it is written."""

import datetime as dt
import io
import re
from collections.abc import Iterable, Mapping
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

from epivane.outputs.kit.text import encodable

NO_DATE = dt.datetime(1980, 1, 1)
"""The clock's time would make each repeat of a run a different file."""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the characters that no XML file may hold."""
    return _NOT_XML.sub("", encodable(text))


def xml_text(text: str) -> str:
    return escape(printable(text), quote=False)


def parts_of(package: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(package)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts: Mapping[str, bytes | Iterable[bytes]]) -> bytes:
    """A part that comes in pieces is never held whole."""
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            with archive.open(name, "w") as part:
                part.writelines([content] if isinstance(content, bytes) else content)
    return file.getvalue()
