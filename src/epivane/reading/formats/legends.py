"""Headings that explain their column's codes, as `Outcome (1=Alive, 2=Dead)` does."""

import re

import polars as pl

from epivane.reading.formats.table import Table

_ENTRY = re.compile(r"\b(\w{1,2}) ?= ?([^\W\d][^=,;/)\]]*?)(?=[,;/ ]+\w{1,2} ?=|\W*$)")


def with_legends_applied(table: Table) -> Table:
    """The cells get the words, and the heading loses them. A column with other codes is left."""
    for column in (column for column in table.columns if column.count("=") > 1):
        entries = list(_ENTRY.finditer(column))
        name = column[: entries[0].start()].rstrip(" ([:") if entries else ""
        meanings = {entry[1]: entry[2] for entry in entries}
        if name and not table.find(name) and table.share(column, meanings.get) > 0.9:
            texts, codes = table.labels(column)
            cells = pl.Series(column, [meanings.get(text, text) for text in texts]).gather(codes)
            table = table.with_frame(table.frame.with_columns(cells).rename({column: name}))
    return table
