"""Columns that hold two numbers under two names, as `63 (3)` does under `Cases (deaths)`."""

import re

import polars as pl

from epivane.reading.formats.table import Table
from epivane.reading.words.headings import count_kind

_NAMES = re.compile(r"(\D+?) ?(?:\(([^()]+)\)|/ ?(\D+))")
_CELL = r"^\s*([0-9][0-9., ]*?) ?[(/] ?\+?(-?[0-9][0-9., ]*%?)\)?\s*$"


def with_pairs_apart(table: Table) -> Table:
    """Each becomes two columns. A lone number is the first of a pair."""
    for column in table.columns:
        names = _NAMES.fullmatch(column)
        if not names or not isinstance(table.frame[column].dtype, pl.String | pl.Categorical):
            continue
        first, second = names[1], names[2] or names[3]
        if names[2] and second.count("/") == 1:  # `Cases (M/F)`.
            first, second = (f"{first} {group.strip()}" for group in second.split("/"))
        if (kind := count_kind(first)) and not count_kind(second):
            second = f"{second} {kind}"
        is_new = first != second and not table.find(first) and not table.find(second)
        if is_new and count_kind(column) and table.share(column, re.compile(_CELL).match) > 0.3:
            cells = table.frame[column].cast(pl.String)
            frame = table.frame.with_columns(cells.str.replace(_CELL, "$1")).insert_column(
                table.frame.get_column_index(column) + 1,
                cells.str.extract(_CELL, 2).alias(second),
            )
            table = table.with_frame(frame.rename({column: first}))
    return table
