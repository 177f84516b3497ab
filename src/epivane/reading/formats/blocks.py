"""Several tables on one sheet, side by side or one below another, each with its own headings."""

import re
from dataclasses import replace
from itertools import pairwise

import polars as pl

from epivane.reading.formats.headers import GROUPED, column_names, filled, is_datum
from epivane.reading.formats.table import ROW, Table
from epivane.reading.words.time_headings import part_of

_MOST_BLOCKS = 500
_LONGEST_TITLE = 80
Block = tuple[tuple[str, ...], pl.DataFrame]
"""A title, if there is one, and the rows under it."""


def blocks_of(table: Table, is_alone: bool) -> list[Table]:
    """Each is named for its title, as a sheet would be. A header that only recurs splits nothing.

    `is_alone` says that the file has no other sheet, whose blocks might have the same titles.
    """
    found = _one_below_another(table) or _side_by_side(table)
    if not found or not _is_of_counts(table):
        return [table]
    blocks: dict[str, Table] = {}
    file = table.name.removesuffix(f" [{table.sheet}]")
    for n, (title, frame) in enumerate(found, 1):
        label = title[0][:_LONGEST_TITLE] if title else str(n)
        label = label if is_alone else f"{table.sheet}: {label}"
        label = f"{label} ({n})" if label in blocks else label
        if frame.height:
            name, titles = f"{file} [{label}]", title or table.titles
            blocks[label] = replace(table, name=name, frame=frame, sheet=label, titles=titles)
    return list(blocks.values())


def _one_below_another(table: Table) -> list[Block]:
    starts = _header_rows(table)
    if not 0 < len(starts) <= _MOST_BLOCKS:
        return []
    cells = table.frame.drop(ROW)
    tops = [_top_of(cells, start) for start in starts]
    titles = [
        table.titles[-1:],
        *(_titles(cells, *rows) for rows in zip(tops, starts, strict=True)),
    ]
    names = [table.columns, *(column_names([cells.row(at)], cells.width) for at in starts)]
    is_retitled = any(title not in ((), titles[0]) for title in titles)
    if not is_retitled and all(headings == names[0] for headings in names):
        return []
    blocks = []
    bounds = zip([0, *(start + 1 for start in starts)], [*tops, len(table)], strict=True)
    for (first, last), title, headings in zip(bounds, titles, names, strict=True):
        frame = table.frame[first:last]
        frame.columns = [*headings, ROW]
        used = [c for c in headings if not c.startswith("(") or (frame[c] != "").any()]
        blocks.append((title, frame[[*used, ROW]]))
    return blocks


def _side_by_side(table: Table) -> list[Block]:
    """Each starts with the first column's heading again. A title has become a heading's top row."""
    columns = table.columns
    names = [re.sub(r" \(\d+\)$", "", column).rpartition(GROUPED)[2] for column in columns]
    starts = [n for n, name in enumerate(names) if name == names[0]]
    bounds = list(pairwise([*starts, len(names)]))
    is_key = not table.is_numeric(columns[0]) or part_of(names[0])
    if len(bounds) < 2 or not is_key or any(b - a < 2 for a, b in bounds):
        return []
    blocks: list[Block] = []
    for first, last in bounds:
        if len(set(names[first:last])) < last - first:
            return []
        frame = table.frame[[*columns[first:last], ROW]]
        is_filled = pl.any_horizontal(pl.exclude(ROW).cast(pl.String) != "")
        frame = frame.filter(is_filled)
        frame.columns = [*names[first:last], ROW]
        title = columns[first].rpartition(GROUPED)[0]
        blocks.append(((title,) if title else (), frame))
    return blocks


def _header_rows(table: Table) -> list[int]:
    """Rows that start as the header does."""
    for column in table.columns[:2]:
        if table.frame[column].dtype == pl.String and not column.startswith("("):
            is_header = (table.frame[column] == column).fill_null(False)
            return [] if is_datum(column) else is_header.arg_true().to_list()
    return []


def _is_of_counts(table: Table) -> bool:
    """The lines between the blocks of a list might be about patients, and must not become names."""
    return 2 * sum(map(table.is_numeric, table.columns)) >= len(table.columns) - 1


def _top_of(cells: pl.DataFrame, start: int) -> int:
    """The first of the title lines above a header."""
    while start and len(filled(cells.row(start - 1))) == 1:
        start -= 1
    return start


def _titles(cells: pl.DataFrame, top: int, start: int) -> tuple[str, ...]:
    """The line next to the header; any above it may be the last block's footnotes."""
    return tuple(filled(cells.row(start - 1))) if top < start else ()
