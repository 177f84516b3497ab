"""From a file to tables. Its format is told by its content, not by its name."""

import re
from dataclasses import replace
from pathlib import Path

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats import limits
from epivane.reading.formats.blocks import blocks_of
from epivane.reading.formats.frames import read_parquet
from epivane.reading.formats.legends import with_legends_applied
from epivane.reading.formats.pairs import with_pairs_apart
from epivane.reading.formats.parsers import archives, packages
from epivane.reading.formats.parsers.delimited import read_delimited
from epivane.reading.formats.parsers.extents import check_extents, check_old_extents
from epivane.reading.formats.table import Table
from epivane.reading.formats.text import as_utf8
from epivane.reading.log import Log
from epivane.spec.options.data import DataOptions

_ZIP, _OLD_EXCEL, _PARQUET = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0", b"PAR1"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".dbf", ".dta", ".sav")
_UNREAD = {b"%PDF": "PDF", b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"SQLite": "SQLite"}
_JSON = re.compile(rb'\s*((```|//).*\s+)?(\{\s*["}]|\[\s*[\[{\]])')
_MARKUP = re.compile(rb"\s*<(!|\?xml|(html|head|meta|style|body|div|table)\b)", re.IGNORECASE)


def tables_in(path: Path, name: str, options: DataOptions, log: Log) -> list[Table]:
    """One table, or one for each sheet of a workbook and each file of a zip archive."""
    try:
        limits.check_size(path.stat().st_size, name)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            Message(
                "file.closed", "{name} cannot be opened: {cause}.", name=name, cause=error.strerror
            )
        ) from None
    return _tables(name, archives.decompressed(name, data), options, log)


def _tables(
    name: str, data: bytes, options: DataOptions, log: Log, is_inner: bool = False
) -> list[Table]:
    if data.startswith(_ZIP):
        with archives.opened_zip(name, data) as archive:
            if archives.is_workbook(archive):
                check_extents(name, archive)
            elif is_inner:
                raise _unread(name, "zip")
            else:
                return _tables_of_archive(name, archives.files_in(name, archive), options, log)
    if data.startswith(_OLD_EXCEL):
        check_old_extents(name, data)
    if data.startswith((*_ZIP, _OLD_EXCEL)):
        from epivane.reading.formats.parsers.workbooks import read_workbook

        tables = read_workbook(name, data, options.sheet, log)
    else:
        tables = [_table(name, data, options, log)]
    blocks = (block for table in tables for block in blocks_of(table, is_alone=len(tables) == 1))
    return [with_pairs_apart(with_legends_applied(block)) for block in blocks]


def _table(name: str, data: bytes, options: DataOptions, log: Log) -> Table:
    if data.startswith(_PARQUET):
        return read_parquet(name, data)
    if package := packages.package_of(data):
        return packages.read_package(name, data, package, options.encoding, log)
    if kind := next((kind for start, kind in _UNREAD.items() if data.startswith(start)), None):
        raise _unread(name, kind)
    text = as_utf8(name, data, options.encoding, log)
    if _JSON.match(text):
        from epivane.reading.formats.parsers.json_records import read_json

        return read_json(name, text)
    if _MARKUP.match(text):
        from epivane.reading.formats.parsers.markup import read_markup

        return read_markup(name, text.decode(), log)
    return read_delimited(name, text, log)


def _tables_of_archive(
    name: str, files: dict[str, bytes], options: DataOptions, log: Log
) -> list[Table]:
    """A file that is no table is passed over if it is small, as a page of notes is."""
    tables: list[Table] = []
    largest = max(map(len, files.values()))
    for file, data in files.items():
        try:
            found = _tables(f"{name}/{file}", data, options, trial := log.aside(), is_inner=True)
        except InputError:
            if len(data) == largest or Path(file).suffix.lower() in _TABLE_SUFFIXES:
                raise
        else:
            tables += [replace(t, member=file, logs=(trial, *t.logs)) for t in found]
    return tables


def _unread(name: str, kind: str) -> InputError:
    return InputError(
        Message(
            "file.unread",
            "{name} is a {kind} file, which epivane does not read. Save the table as CSV or Excel.",
            name=name,
            kind=kind,
        )
    )
