"""Cells to numbers: either decimal mark, any grouping of thousands, and marks for missing."""

from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats
from epivane.core.errors import InputError
from epivane.reading.log import Log, counted, quoted
from epivane.reading.options import DecimalMark
from epivane.reading.table import Table
from epivane.reading.vocabulary import MISSING

# One stray cell should not stop a large file, but more suggest a misreading.
_TOLERATED = 1 / 1000
_LARGEST = 1e15
_EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_SUPPRESSED = r"^(<=?|≤) ?[0-9]+$"


class Numbers(NamedTuple):
    """`empty` tells the cells with nothing in them from those marked as missing."""

    values: Floats
    empty: Bools


def read_numbers(
    table: Table, column: str, decimal: DecimalMark | None, log: Log, whole: bool = False
) -> Numbers:
    """`whole` says that the column holds counts, so that 1.234 must be over a thousand."""
    cells = table.frame[column]
    is_typed = cells.dtype.is_numeric() or cells.dtype == pl.Boolean
    if not is_typed:
        cells = cells.cast(pl.String)
    numbers = cells.cast(pl.Float64, strict=False)
    empty = cells.is_null()
    if not is_typed and not _is_plain(cells, numbers, decimal):
        cells = cells.str.strip_chars().fill_null("")
        numbers, empty = _parse(table, column, cells, decimal, whole, log), cells == ""
        _report_missing(table, column, cells.filter(numbers.is_null() & ~empty), log)
        unread = numbers.is_null() & ~empty & ~_is_missing_mark(cells)
        _report_unreadable(table, column, unread.to_numpy(), log)
    values = numbers.to_numpy()
    absurd = np.abs(values) > _LARGEST
    if absurd.any():
        _report_unreadable(table, column, absurd, log)
        values = np.where(absurd, np.nan, values)
    return Numbers(values, empty.to_numpy())


def _is_plain(cells: pl.Series, numbers: pl.Series, decimal: DecimalMark | None) -> bool:
    """Whether every cell is a number as a program writes it, with no point that could group."""
    if numbers.null_count() > cells.null_count():
        return False
    pointed = cells.filter(cells.str.contains(".", literal=True)).head(1000)
    return pointed.is_empty() or (decimal != "," and not pointed.str.contains(_EITHER_MARK).all())


def _parse(
    table: Table, column: str, cells: pl.Series, mark: DecimalMark | None, whole: bool, log: Log
) -> pl.Series:
    written = cells.unique(maintain_order=True)
    texts = written.str.normalize("NFKC").str.replace("−", "-").str.strip_chars_end("% ")
    mark = mark or _shown_mark(texts) or _assumed_mark(table, column, texts, whole, log)
    digits = texts.str.replace_all(r"[ '’,]" if mark == "." else r"[ '’.]", "")
    numbers = digits.str.replace(",", ".").cast(pl.Float64, strict=False)
    return cells.replace_strict(written, numbers.set(~texts.str.contains(_number(mark)), None))


def _number(mark: DecimalMark) -> str:
    """Groups of two allow for lakhs, as in 1,23,456."""
    group = "[ '’,]" if mark == "." else "[ '’.]"
    whole = rf"([1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}}|[0-9]*)"
    return rf"^[-+]?{whole}([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$"


def _shown_mark(texts: pl.Series) -> DecimalMark | None:
    """The mark with which more of the cells are numbers."""
    point, comma = (texts.str.contains(_number(mark)).sum() for mark in (".", ","))
    return None if point == comma else "." if point > comma else ","


def _assumed_mark(
    table: Table, column: str, texts: pl.Series, whole: bool, log: Log
) -> DecimalMark:
    doubtful = texts.filter(texts.str.contains(_EITHER_MARK))
    if doubtful.is_empty() or table.decimal:
        return table.decimal or "."
    example = doubtful[0]
    has_bare_numbers = texts.str.contains(r"^[1-9][0-9]*$").any()
    if "." in example and not has_bare_numbers and not whole:
        return "."
    if not whole:
        raise InputError(
            f"{table.name}, column '{column}': {example} could have a decimal mark or a thousands "
            "separator. Say which mark is decimal: --decimal . or --decimal ,"
        )
    log.say("numbers", f"'{column}' holds counts, so {example} was read as thousands (--decimal).")
    return "," if "." in example else "."


def _is_missing_mark(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(MISSING) | cells.str.contains(_SUPPRESSED)


def _report_missing(table: Table, column: str, cells: pl.Series, log: Log) -> None:
    marks = cells.filter(_is_missing_mark(cells))
    if len(marks):
        log.say(
            "missing",
            f"{table.name}: {counted(len(marks), 'cell')} of '{column}' marked "
            f"{quoted(marks.unique().sort().to_list(), 3)} read as missing, not as zero.",
        )


def _report_unreadable(table: Table, column: str, unreadable: Bools, log: Log) -> None:
    rows = np.flatnonzero(unreadable)
    for row in rows[:100]:
        text = table.text(column, row)
        problem = f"{table.cell(column, row)}: '{text}' is not a number"
        if len(rows) > _TOLERATED * len(table):
            others = f", nor are {len(rows) - 1:,} more cells" if len(rows) > 1 else ""
            raise InputError(
                f'{problem}{others}. Correct it, or read it as missing with --rename "{text}=NA".'
            )
        log.warn("unreadable", f'{problem}, so it is missing. --rename "{text}=N" reads it as N.')
