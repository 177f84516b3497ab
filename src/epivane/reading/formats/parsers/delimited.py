"""CSV and its kin: any of four separators, any line ending, titles above the table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats.grids import TOP_ROWS, header_row, table_under
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.spec.options.data import DecimalMark

_SEPARATORS = ",;\t|"
_DECIMAL_MARKS: dict[str, DecimalMark] = {",": ".", ";": ","}
_TOP_BYTES = 2**19
# Exports write ="01001", so that Excel keeps the zero.
_GUARDED = re.compile(rb'(?<![^,;\t|\n])(?:="([^"\n]*)"|"=""([^"\n]*)""")(?![^,;\t|\r\n])')


def read_delimited(name: str, data: bytes, log: Log) -> Table:
    """`data` is UTF-8."""
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = re.sub(rb"\r+\n?", b"\n", data)
    if b'="' in data[:_TOP_BYTES]:
        data = _GUARDED.sub(rb'"\1\2"', data)
    start = data[:_TOP_BYTES].decode(errors="ignore")
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(start, candidate))
    top = _top(start, separator)
    header = header_row(name, top, log)
    width = max(len(row) for row in top[header.first : header.below + header.is_absent])
    padded = f'{separator} "' in start
    body = None if padded else _parse_quickly(data, separator, header.below, width)
    if body is None:
        body = _parse_carefully(name, data, separator, header.below, width)
    return replace(table_under(name, top, header, body, log), decimal=_DECIMAL_MARKS.get(separator))


def _records(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _top(start: str, separator: str) -> list[list[str]]:
    try:
        return list(islice(_records(start, separator), TOP_ROWS))
    except csv.Error:  # A quote that never closes; the full parse will say where.
        return [line.split(separator) for line in start.split("\n")[:TOP_ROWS]]


def _regularity(start: str, separator: str) -> tuple[int, int]:
    """How many lines a separator cuts into the same number of fields, and that number."""
    if separator not in start:
        return 0, 0
    widths = Counter(len(row) for row in _top(start, separator) if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))


def _parse_quickly(data: bytes, separator: str, skip: int, width: int) -> pl.DataFrame | None:
    """None if there are stray quotes or surplus fields."""
    try:
        return pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_rows=skip,
            schema={str(position): pl.String for position in range(width)},
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None


def _parse_carefully(name: str, data: bytes, separator: str, skip: int, width: int) -> pl.DataFrame:
    text = re.sub(rf'" +(?=[{separator}\r\n])', '"', data.decode())
    rows: list[list[str]] = []
    try:
        for row in islice(_records(text, separator, strict=True), skip, None):
            if any(cell.strip() for cell in row[width:]) and not _is_sentence(row):
                raise InputError(
                    Message(
                        "csv.surplus_fields",
                        "{name}, row {row, plain} has {fields} fields, but the header has {width}.",
                        name=name,
                        row=skip + len(rows) + 1,
                        fields=len(row),
                        width=width,
                        advice=Message(
                            "csv.add_quotes",
                            "A cell that holds {separator, quoted} needs quotes around it.",
                            separator=separator,
                        ),
                    )
                )
            rows.append([*row, *[""] * width][:width])
    except csv.Error:
        raise InputError(
            Message(
                "csv.open_quote",
                "{name}, row {row, plain} has a quotation mark that is not closed.",
                name=name,
                row=skip + len(rows) + 1,
            )
        ) from None
    return pl.DataFrame(rows, {str(position): pl.String for position in range(width)}, orient="row")


def _is_sentence(row: list[str]) -> bool:
    """A footnote may have more commas than the table has columns."""
    return all(re.search(r"[^\W\d]{2}", cell) for cell in row if cell)
