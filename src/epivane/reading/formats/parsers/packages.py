"""Files of statistical packages and databases: Stata, SPSS, SAS and dBase."""

import io
import re
import struct
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from epivane.reading.formats import faults, limits
from epivane.reading.formats.frames import typed_table
from epivane.reading.formats.table import Table
from epivane.reading.formats.text import as_utf8
from epivane.reading.log import Log

_SIGNATURES = {
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "dbf": rb"[\x03\x04\x05\x30-\x32\x83\x8b\xf5].[\x00-\x0c][\x00-\x1f].{8}\x00\x00",
}
_NAMES = {"dta": "Stata", "sav": "SPSS", "sas7bdat": "SAS", "xport": "SAS", "dbf": "dBase"}
_STATA_PERIODS = {"w": 52, "m": 12, "q": 4}
_NO_ANSWER = re.compile(r"-\d+|9*[789]")
_DELETED = b"*"


def package_of(data: bytes) -> str | None:
    return next((key for key, start in _SIGNATURES.items() if re.match(start, data, re.S)), None)


def read_package(name: str, data: bytes, package: str, encoding: str | None, log: Log) -> Table:
    if package == "dbf":
        return typed_table(name, _dbase(name, data, encoding, log))
    import pyreadstat

    read = getattr(pyreadstat, f"read_{package}")
    try:
        _, about = read(
            io.BytesIO(data), metadataonly=True, output_format="dict", encoding=encoding
        )
        limits.check_rows(about.number_rows or 0, name)
        frame, about = read(io.BytesIO(data), output_format="polars", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise faults.damaged(name, _NAMES[package]) from None
    frame = frame.with_columns(_as_shown(cells, about) for cells in frame)
    labels = {c: label for c, label in about.column_names_to_labels.items() if _is_serial(c, label)}
    if len({labels.get(column, column) for column in frame.columns}) == frame.width:
        frame = frame.rename(labels)
    return typed_table(name, frame)


def _is_serial(column: str, label: str | None) -> bool:
    """`v3` and `VAR00003` say nothing, so their labels stand in."""
    return bool(label and re.fullmatch(r"(v|var|q|x)_?\d+", column, re.IGNORECASE))


def _as_shown(cells: pl.Series, about: Any) -> pl.Series:
    """Codes become their labels, and Stata's weeks and months since 1960 become periods."""
    unit = re.match(r"%-?t([wmq])", about.original_variable_types.get(cells.name) or "")
    if unit and cells.dtype.is_numeric():
        steps, per_year = pl.lit(cells.cast(pl.Int64, strict=False)), _STATA_PERIODS[unit[1]]
        period = pl.format(f"{{}}{unit[1]}{{}}", 1960 + steps // per_year, steps % per_year + 1)
        return pl.select(period.alias(cells.name)).to_series()
    labels = about.variable_value_labels.get(cells.name)
    if not labels:
        return cells
    values = cells.drop_nulls().unique().to_list()
    texts = {value: str(value).removesuffix(".0") for value in values}
    labelled = [value for value in values if value in labels]
    if cells.dtype.is_numeric() and 2 * len(labelled) <= len(values):
        # Among counts, a label marks a code such as 999 for no answer.
        codes = [v for v in labelled if _NO_ANSWER.fullmatch(texts[v]) and not 0 <= v < 9]
        return cells.set(cells.is_in(codes), None)
    shown = [labels.get(value, texts[value]) for value in values]
    return cells.replace_strict(values, shown, default=None, return_dtype=pl.String)


def _dbase(name: str, data: bytes, encoding: str | None, log: Log) -> pl.DataFrame:
    """dbfread parses each distinct cell once: record by record, a year of cases takes minutes."""
    from dbfread import DBF, FieldParser

    try:
        rows, start, length = struct.unpack_from("<IHH", data, 4)
        with tempfile.TemporaryDirectory() as folder:  # dbfread opens nothing but paths.
            (header := Path(folder) / "header.dbf").write_bytes(data[:start])
            table = DBF(header, ignore_missing_memofile=True, char_decode_errors="replace")
        widths = [1, *(field.length for field in table.fields)]
        layout = [(str(n), f"S{width}") for n, width in enumerate([*widths, length - sum(widths)])]
        records = np.frombuffer(data, np.dtype(layout), rows, start)
        records = records[records["0"] != _DELETED]
        encoding = encoding or (None if table.encoding == "ascii" else table.encoding)
        parser, columns = FieldParser(table), {}
        for n, field in enumerate(table.fields, 1):
            cells = pl.Series(records[str(n)], dtype=pl.Binary)
            raw = cells.unique()
            if field.type in "CDNF":
                joined = b"\n".join(re.sub(rb"[\n\0]", b" ", cell) for cell in raw)
                values = as_utf8(name, joined, encoding, log.aside()).decode().split("\n")
            elif field.type in "ILTYB+":
                values = [parser.parse(field, cell.ljust(field.length, b"\0")) for cell in raw]
            else:
                continue
            columns[field.name] = cells.replace_strict(
                raw, _dbase_cells(field.type, values[: len(raw)])
            )
    except (ValueError, TypeError, struct.error):
        raise faults.damaged(name, "dBase") from None
    return pl.DataFrame(columns)


def _dbase_cells(kind: str, values: list[Any]) -> pl.Series:
    cells = pl.Series(
        [None if v is None else str(v).strip() or None for v in values], dtype=pl.String
    )
    if kind == "D":
        return cells.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3").replace("0000-00-00", None)
    return cells.str.replace(",", ".").cast(pl.Float64, strict=False) if kind in "NFIYB+" else cells
