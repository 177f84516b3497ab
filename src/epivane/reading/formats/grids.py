"""Finding the table in a grid of cells, among titles, units and footnotes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats import faults, headers
from epivane.reading.formats.headers import Row, filled, is_datum
from epivane.reading.formats.sections import with_sections_named
from epivane.reading.formats.table import ROW, UNNAMED, Table, is_blank
from epivane.reading.log import Log
from epivane.reading.questions import STRONG, Question

TOP_ROWS = 40
_FOOTNOTE_ROWS, _MOST_HEADING_ROWS = 20, 6
_NONE = "none"
_EXAMPLE = re.compile(r"(?i)\W*(example|ejemplo|exemple|exemplo|contoh|beispiel|e\.g)\b")


class Header(NamedTuple):
    """The rows from `first` may name the columns, and the data starts at `below`."""

    first: int
    below: int

    @property
    def is_absent(self) -> bool:
        return self.first == self.below


def table_in(name: str, grid: pl.DataFrame, log: Log) -> Table:
    top = grid.head(TOP_ROWS).rows()
    header = header_row(name, top, log)
    return table_under(name, top, header, grid[header.below :], log)


def header_row(name: str, top: Sequence[Row], log: Log) -> Header:
    """Choices count only rows that are wide enough, so that one more title changes nothing."""
    widths = [len(filled(row)) for row in top]
    # Merged cells leave each row of a tall heading half empty.
    for at in reversed(range(min(len(top) - 1, _MOST_HEADING_ROWS))):
        is_sparse = min(widths[at : at + 2]) > 1 and 2 * max(widths[at : at + 2]) <= max(widths)
        if is_sparse and headers.continues_heading(top[at], top[at + 1]):
            widths[at] = min(widths[at] + widths[at + 1], max(widths))
    if not any(widths):
        raise faults.empty(name)
    wide = [at for at, width in enumerate(widths) if 2 * width > max(widths)]
    scores = {at: headers.heading_score(top[at]) for at in wide}
    # Below rows of data, a header is that of a second table.
    data = [at for at in wide if scores[at] < 0 and sum(map(is_datum, filled(top[at]))) > 2]
    best = max((at for at in wide if len(data) < 2 or at <= data[1]), key=scores.__getitem__)
    while best + 2 < len(top) and headers.continues_heading(top[best], top[best + 1]):
        best += 1
    wide = sorted({*wide, best})
    rows = {str(n): at for n, at in enumerate(wide, 1)}
    choices = {
        n: Message("header.row", "Row {row}.", row=at + 1)
        for n, at in rows.items()
        if at == best or (at < best and not any(map(is_datum, filled(top[at]))))
    }
    asks = Message("header.which", "{name}: which row names the columns?", name=name)
    question = Question("header", asks, choices, accepts={n: n for n in (*rows, _NONE)}.get)
    question.favour(str(wide.index(best) + 1), STRONG)
    choice = log.decide(question)
    if choice == _NONE:
        return Header(wide[0], wide[0])
    if headers.is_record(top, rows[choice]):
        raise InputError(
            Message(
                "header.missing",
                "{name} starts with data.",
                name=name,
                advice=Message(
                    "header.add",
                    "Add a first row that names the columns, such as location,date,cases, or read "
                    "it without one: `answers=header=none`.",
                ),
            )
        )
    return Header(max(rows[choice] + 1 - _MOST_HEADING_ROWS, 0), rows[choice] + 1)


def table_under(
    name: str, top: Sequence[Row], header: Header, body: pl.DataFrame, log: Log
) -> Table:
    """The rows below the header, with its names, less those that hold no data."""
    names = headers.column_names(top[header.first : header.below] or [[]], body.width)
    body.columns = names
    frame = with_sections_named(_without_empty_rows(body, header.below + 1))
    first, last = _data_rows(frame)
    if first >= last:
        raise faults.without_rows(name)
    above = {at: filled(top[at]) for at in range(header.below - (not header.is_absent))}
    titles = {at + 1: " ".join(cells) for at, cells in above.items() if cells}
    if skipped := [*titles, *frame[ROW][:first], *frame[ROW][last:]]:
        said = Message(
            "file.skipped",
            "{name}: skipped {count, plural, one {# row} other {# rows}} of titles, units or notes "
            "({rows, some}).",
            name=name,
            count=len(skipped),
            rows=[str(row) for row in skipped],
        )
        log.say("file", said)
    frame = frame[first:last]
    unnamed = [column for n, column in enumerate(names) if column == UNNAMED.format(n + 1)]
    unused = [column for column in unnamed if not (frame[column].str.strip_chars() != "").any()]
    return Table(name, frame.drop(unused) if unused else frame, titles=tuple(titles.values()))


def _without_empty_rows(body: pl.DataFrame, first_number: int) -> pl.DataFrame:
    numbers = pl.int_range(first_number, first_number + body.height, dtype=pl.UInt32, eager=True)
    numbered = body.hstack([numbers.alias(ROW)])
    # Nearly every row has something in its first cell, so few need a closer look.
    doubtful = (body.to_series() < "!").fill_null(True).arg_true()
    if doubtful.is_empty():
        return numbered
    is_filled = pl.any_horizontal(pl.nth(range(body.width)).str.strip_chars() != "")
    empty = numbered[doubtful].filter(~is_filled.fill_null(False))[ROW]
    return numbered.filter(~pl.col(ROW).is_in(empty.implode())) if len(empty) else numbered


def _data_rows(frame: pl.DataFrame) -> tuple[int, int]:
    """Where the data starts, below any tags or units, and where it ends, above any footnotes."""
    judged = frame[:, : min(frame.width - 1, headers.CELLS_JUDGED)]
    head, tail = (
        [filled(row) for row in part.rows()]
        for part in (judged.head(3), judged.tail(_FOOTNOTE_ROWS))
    )
    first = 0
    while first < len(head) - 1 and _is_legend(head[first]) and any(map(is_datum, head[-1])):
        first += 1
    for is_no_data in (_numbers_the_columns, _is_example):
        first += first < len(head) - 1 and is_no_data(head[first])
    # Where the first row is as bare as a footnote, so may the last rows of data be.
    is_sparse = bool(head) and _is_footnote(head[first], judged.width)
    last = frame.height
    while tail and not is_sparse and _is_footnote(tail.pop(), judged.width):
        last -= 1
    return first, last


def _is_footnote(cells: list[str], width: int) -> bool:
    """A separator in the text may have cut it into several cells."""
    return 0 < 2 * len(cells) <= width and not any(map(is_datum, cells))


def _numbers_the_columns(cells: list[str]) -> bool:
    """Official forms put (1), (2), (3) under their headings, perhaps after an A for the names."""
    numbers = [cell.strip("()[]-.") for cell in cells if not (len(cell) == 1 and cell.isalpha())]
    is_run = numbers == [str(n) for n in range(1, len(numbers) + 1)]
    return is_run and len(numbers) > (3 if len(numbers) == len(cells) else 9)


def _is_example(cells: list[str]) -> bool:
    """A template's row that shows how to fill it in."""
    return bool(cells) and _EXAMPLE.match(cells[0]) is not None


def _is_legend(cells: list[str]) -> bool:
    return not any(map(is_datum, cells)) and not any(is_blank(cell) for cell in cells[1:])
