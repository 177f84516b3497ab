"""A table as a spreadsheet holds it: one value in a cell, and numbers and dates as such."""

import datetime as dt
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from epivane.core.messages.message import ReaderMessage, Wording
from epivane.outputs.kit.table import Column, Format, Table
from epivane.outputs.kit.table_files import rounded
from epivane.outputs.kit.text import MISSING, Text, said

Styles = Mapping[Format | None, str | None]
"""Excel's number format for each function that only words a number; None for the plainest."""

Value = str | float | dt.date
TEXT = "@"

_DECIMALS = re.compile(r"\.(\d)([f%])")


@dataclass(frozen=True)
class Field:
    """A sheet's column.

    Attributes:
        keys: The frame's value in each row.
        shown: What the sheet holds for each distinct key. For any other, the cell is empty.
        style: Excel's number format.
        marks: By text, its style on a page, such as `alert`.
    """

    heading: str
    keys: pl.Series
    shown: Mapping[Any, Value]
    style: str
    marks: Mapping[str, str]


def fields_of(table: Table, wording: Wording, styles: Styles) -> list[Field]:
    """A range's two ends, and a value's aside, each get a column. Empty columns are left out."""
    spread = [each for column in table.columns for each in _spread(column)]
    frame = rounded(table.frame.select(*{name for _, name, _ in spread})).fill_nan(None)
    fields = []
    for heading, name, column in spread:
        keys, dtype = frame[name], frame[name].dtype
        distinct = set(keys.unique()) - {None, math.inf, -math.inf}
        shown, marks = {key: key for key in distinct}, {}
        if dtype == pl.Date:
            style = "yyyy-mm-dd"
        elif dtype.is_numeric() and (column.format in styles or not callable(column.format)):
            style = styles.get(column.format) or _number_style(distinct, column.format)
        else:
            style, shown = TEXT, _worded(list(distinct), column, wording)
            if column.mark:
                marked = pl.DataFrame({"key": keys, "mark": table.frame[column.mark]})
                pairs = marked.unique(maintain_order=True).rows()
                marks = {shown[key]: mark for key, mark in pairs if key in shown}
        if shown:
            fields.append(Field(said(heading, wording), keys, shown, style, marks))
    return fields


def _spread(column: Column, beside: Text | None = None) -> Iterator[tuple[Text, str, Column]]:
    """Each field's heading, its name in the frame, and the column that says how it is shown."""
    if column.upper is None:
        yield column.heading, column.name, column
    else:
        of = column.heading
        if beside is not None:
            of = ReaderMessage("sheet.range_of", "{value}: {range}", value=beside, range=of)
        yield ReaderMessage("sheet.lower", "{range}, from", range=of), column.name, column
        yield ReaderMessage("sheet.upper", "{range}, to", range=of), column.upper, column
    if column.aside:
        yield from _spread(column.aside, column.heading)


def _number_style(values: Iterable[float], shown: Format | None) -> str:
    if isinstance(shown, str) and (found := _DECIMALS.search(shown)):
        digits = f"#,##0.{'0' * int(found[1])}".removesuffix(".")
        return digits + found[2].replace("f", "")
    return "General" if any(value % 1 for value in values) else "#,##0"


def _worded(keys: list[Any], column: Column, wording: Wording) -> dict[Any, str]:
    plain = Column("key", "", column.format)
    texts = Table(pl.DataFrame({"key": keys})).column_texts(plain, wording)
    return {key: MISSING if text is None else text for key, text in zip(keys, texts, strict=True)}
