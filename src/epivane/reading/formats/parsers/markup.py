"""Tables in HTML or in Excel 2003's XML, which many web systems save under the name `.xls`."""

from html.parser import HTMLParser

import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats.grids import table_in
from epivane.reading.formats.headers import is_datum
from epivane.reading.formats.table import Table
from epivane.reading.log import Log

_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_HEADINGS = ("h1", "h2", "h3", "h4")
_WIDEST = 16_384
Grid = list[dict[int, list[str]]]


def read_markup(name: str, text: str, log: Log) -> Table:
    """The largest table, with those that carry it on, each under its heading as on one sheet.

    Merged cells are as in a workbook: one text, and empty cells.
    """
    parser = _Tables()
    parser.feed(text)
    grids = [[{n: "".join(c) for n, c in row.items()} for row in grid] for grid in parser.grids]
    largest = max(grids, key=lambda grid: sum(map(len, grid)), default=[])
    rows = [row for grid in grids if grid is largest or _are_alike(grid, largest) for row in grid]
    if sum(any(is_datum(cell.strip()) for cell in row.values()) for row in rows[:100]) < 2:
        raise InputError(
            Message(
                "markup.no_table",
                "{name} is a web page or XML with no table of data. Export it as CSV or Excel.",
                name=name,
            )
        )
    positions = sorted({position for row in rows for position in row})
    columns = [pl.Series(str(n), [row.get(n) for row in rows], pl.String) for n in positions]
    return table_in(name, pl.DataFrame(columns), log)


def _are_alike(*grids: list[dict[int, str]]) -> bool:
    """As wide as each other, and either headed by the same word or not headed at all."""
    own, other = (max(grid, key=len, default={}) for grid in grids)
    is_unheaded = any(is_datum(cell.strip()) for cell in own.values())
    return len(own) == len(other) > 1 and (is_unheaded or own.get(0) == other.get(0))


class _Tables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.grids: list[Grid] = []
        self._open: list[Grid] = []
        self._cell: list[str] = []
        self._title: Grid = []
        self._is_raised = False
        self._column = 0
        self._merged: dict[int, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        if tag == "table":
            self._open.append(self._title)
            self._title = []
            self.grids.append(self._open[-1])
        elif tag in _ROWS and self._open:
            self._start_row()
        elif tag in _CELLS and self._open and self._open[-1]:
            numbers = {
                key.removeprefix("ss:"): min(int(value), _WIDEST)
                for key, value in attrs
                if value and value.isdecimal() and len(value) < 9
            }
            self._start_cell(numbers)
        elif tag in _HEADINGS and not self._open:
            self._cell = []
            self._title = [{0: self._cell}]
        elif tag == "br":
            self._cell.append(" ")
        self._is_raised = tag == "sup"

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        self._is_raised = False
        if tag in (*_CELLS, *_ROWS, "table") or (tag in _HEADINGS and not self._open):
            self._cell = []
        if tag == "table" and self._open:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        self._cell.append("" if self._is_raised else data)  # A footnote's number is no digit.

    def _start_row(self) -> None:
        self._merged = {column: rows - 1 for column, rows in self._merged.items() if rows}
        self._open[-1].append({column: [] for column in self._merged})
        self._column = 0

    def _start_cell(self, numbers: dict[str, int]) -> None:
        row = self._open[-1][-1]
        self._column = numbers.get("index", self._column + 1) - 1
        while self._column in row:
            self._column += 1
        self._cell = row[self._column] = []
        across = max(numbers.get("colspan", numbers.get("mergeacross", 0) + 1), 1)
        if down := numbers.get("mergedown", max(numbers.get("rowspan", 1) - 1, 0)):
            self._merged |= dict.fromkeys(range(self._column, self._column + across), down)
        self._column += across
