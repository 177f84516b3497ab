"""Table: a frame and how to show it, the same on a page, in a document and in a terminal."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import polars as pl
from rich.cells import cell_len

from epivane.core.messages.message import ENGLISH, Message, ReaderMessage, Wording
from epivane.outputs.kit.text import MISSING, Text, localised, number, said

Format = str | Callable[[Any], Text]
"""A pattern such as `"{:.0%}"`, or a function. A number then gets the language's own signs."""


@dataclass(frozen=True)
class Column:
    """One of a frame's columns, and what stands with it. Every string here names another.

    Attributes:
        upper: The other end of a range.
        aside: Set small, after the value.
        link: The address that the cell leads to on a page.
        mark: The cell's style on a page, such as `alert`.
        key: What it sorts by, if not itself.
        minor: Whether a phone shows it in small print, under the rest of the row.
    """

    name: str
    heading: Text
    format: Format | None = None
    upper: str | None = None
    aside: "Column | None" = None
    link: str | None = None
    mark: str | None = None
    key: str | None = None
    minor: bool = False


class Cell(NamedTuple):
    """A marked cell is bold, or in the style that `mark` names."""

    text: str
    aside: str | None
    link: str | None
    mark: str | bool | None
    key: Any


@dataclass(frozen=True)
class Table:
    """Without `layout`, every column is shown under its own name and by its entry in `formats`.

    Attributes:
        lowest: Sets in bold the lowest formatted number of each row, or of each column.
        foot: The number of rows at the end that sum up the others, and so stay there.
        printed: How many of the others belong on paper; by default all.
        name: Its id on a page.
    """

    frame: pl.DataFrame
    title: Text = ""
    note: Text = ""
    formats: Mapping[str, Any] = field(default_factory=dict)
    lowest: Literal["row", "column"] | None = None
    layout: Sequence[Column] = ()
    foot: int = 0
    printed: int | None = None
    name: str | None = None

    @property
    def columns(self) -> Sequence[Column]:
        return self.layout or [
            Column(name, name, self.formats.get(name)) for name in self.frame.columns
        ]

    def on_paper(self) -> "Table":
        """Without the rows that are not printed."""
        body = self.frame.head(len(self.frame) - self.foot)
        kept = body if self.printed is None else body.head(self.printed)
        return replace(self, frame=pl.concat([kept, self.frame.tail(self.foot)]))

    def is_numeric(self, column: Column) -> bool:
        return self.frame.schema[column.name].is_numeric()

    def headings(self, wording: Wording = ENGLISH) -> list[str]:
        return [said(column.heading, wording) for column in self.columns]

    def cells(self, wording: Wording = ENGLISH) -> list[tuple[Cell, ...]]:
        """Row by row."""
        return list(zip(*(self._cells(column, wording) for column in self.columns), strict=True))

    def texts(self, wording: Wording = ENGLISH) -> list[list[str]]:
        """Row by row, with each aside in brackets."""
        return [
            [f"{cell.text} ({cell.aside})" if cell.aside else cell.text for cell in row]
            for row in self.cells(wording)
        ]

    def lines(self, wording: Wording = ENGLISH) -> list[str]:
        """The headings and the rows as aligned text. No number is ever wrapped or cut."""
        rows = [self.headings(wording), *self.texts(wording)]
        rows = [[text.replace("\n", " ") for text in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        numeric = list(map(self.is_numeric, self.columns))

        def padded(text: str, width: int, right: bool) -> str:
            space = " " * (width - cell_len(text))
            return space + text if right else text + space

        return ["  ".join(map(padded, row, widths, numeric)).rstrip() for row in rows]

    def _cells(self, column: Column, wording: Wording) -> list[Cell]:
        def listed(name: str | None) -> list[Any]:
            return self.frame[name].to_list() if name else [None] * len(self.frame)

        texts = [MISSING if text is None else text for text in self.column_texts(column, wording)]
        asides = self.column_texts(column.aside, wording) if column.aside else listed(None)
        marks = self._lowest(column) if self.lowest else listed(column.mark)
        keys = listed(column.key or (column.name if self.is_numeric(column) else None))
        return list(map(Cell, texts, asides, listed(column.link), marks, keys))

    def column_texts(self, column: Column, wording: Wording) -> list[str | None]:
        """Without asides, and with None for what is missing."""
        style: Any = getattr(column.format, "format", column.format) or _plain
        is_numeric = self.is_numeric(column)

        @cache
        def text(value: Any) -> str | None:
            if value is None or value != value:
                return None
            shown = style(value)
            if isinstance(shown, Message):
                return said(shown, wording)
            return localised(shown, wording) if is_numeric else str(shown)

        texts = list(map(text, self.frame[column.name].to_list()))
        if column.upper is None:
            return texts
        ends = zip(texts, map(text, self.frame[column.upper].to_list()), strict=True)
        return [low and high and f"{low}–{high}" for low, high in ends]

    def _lowest(self, column: Column) -> list[Any]:
        if column.name not in self.formats:
            return [None] * len(self.frame)
        own = self.frame[column.name]
        numbers = self.frame.select(name for name in self.frame.columns if name in self.formats)
        least = numbers.min_horizontal() if self.lowest == "row" else own.min()
        return ((own == least) & (own != 0)).to_list()


def _plain(value: object) -> Text:
    match value:
        case bool():
            return ReaderMessage("table.yes", "{value, select, true {yes} other {no}}", value=value)
        case int() | float():
            return number(value)
        case dt.date():
            return value.isoformat()
    return str(value)
