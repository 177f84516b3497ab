"""Cells to numbers: either decimal mark, any grouping of thousands, and marks for missing."""

from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats
from epivane.core.messages.message import Message
from epivane.core.places.names import FOOTNOTES
from epivane.reading.formats.decimals import (
    EITHER_MARK,
    Holds,
    decimal_question,
    number_pattern,
    with_thousands_restored,
)
from epivane.reading.formats.table import Table
from epivane.reading.formats.text import with_ascii_digits
from epivane.reading.formats.unreadable import tolerate_unreadable
from epivane.reading.log import Log
from epivane.reading.questions import STRONG, Question
from epivane.reading.words.lexicon import MISSING
from epivane.spec.options.data import DecimalMark

# One stray cell should not stop a large file, but more suggest a misreading.
_TOLERATED = {"counts": 1 / 1000, "either": 1 / 1000, "measurements": 1 / 10}
_EMPTY = ("", "-", "–", "—")
_PLACEHOLDERS = (-99.9, -999.0, -999.9, -9999.0, -99999.0)
_LARGEST = 1e15

_SUPPRESSED = r"^(<=?|≤|[01] ?[-–]) ?([0-9]+)$"
_NOUGHT = r"(?i)^(nil|nihil|zero|zéro|cero|néant|ninguno|nenhum|aucun|no cases?|sin casos)$"
_BRACKETED = r"^([0-9][0-9., ]*?) ?\(([-+]?[0-9.,% ]+)\)$"


class Numbers(NamedTuple):
    """`empty` tells the cells with nothing, or a dash, from those marked as missing.

    `bound` is the most that a suppressed cell can be (4 for `<5`), and NaN in every other row. It
    is None if no cell is suppressed.
    """

    values: Floats
    empty: Bools
    bound: Floats | None = None


def read_numbers(
    table: Table, column: str, holds: Holds, decimal: DecimalMark | None, log: Log
) -> Numbers:
    cells = table.frame[column]
    is_typed = cells.dtype.is_numeric() or cells.dtype == pl.Boolean
    if not is_typed:
        cells = cells.cast(pl.String)
    numbers, empty = cells.cast(pl.Float64, strict=False), cells.is_null()
    unreadable, bound = np.zeros(len(cells), dtype=bool), None
    if not is_typed and not _is_plain(cells, numbers, decimal):
        cells = cells.str.strip_chars().fill_null("")
        numbers, empty = _parse(table, column, cells, holds, decimal, log), cells.is_in(_EMPTY)
        rows = (numbers.is_null() & ~empty).arg_true()
        failed = cells.gather(rows)
        is_missing = failed.str.to_lowercase().is_in(MISSING)
        _report_missing(table, column, failed.filter(is_missing), log)
        is_mark = is_missing | failed.str.contains(_SUPPRESSED)
        unreadable[rows.filter(~is_mark).to_numpy()] = True
        bound = _bounds(failed, rows, len(cells))
    values = _without_placeholders(table, column, numbers, log).to_numpy()
    unreadable |= (values > _LARGEST) | (values < -_LARGEST)
    if unreadable.any():
        choice = tolerate_unreadable(table, column, unreadable, "number", _TOLERATED[holds], log)
        values = np.where(unreadable, 0 if choice == "zero" else np.nan, values)
    if holds != "measurements" and decimal != ".":
        values = with_thousands_restored(values, column, log)
    return Numbers(values, empty.to_numpy(), bound)


def _bounds(failed: pl.Series, rows: pl.Series, length: int) -> Floats | None:
    limits = failed.str.extract(_SUPPRESSED, 2).cast(pl.Float64)
    if limits.null_count() == len(limits):
        return None
    bound = np.full(length, np.nan)
    bound[rows.to_numpy()] = (limits - failed.str.contains("^<[^=]").cast(pl.Float64)).to_numpy()
    return bound


def _without_placeholders(table: Table, column: str, numbers: pl.Series, log: Log) -> pl.Series:
    """Statistical packages and weather services write -999 for missing."""
    if numbers.min() not in _PLACEHOLDERS:
        return numbers
    is_placeholder = numbers.is_in(_PLACEHOLDERS)
    _report_missing(table, column, table.frame[column].filter(is_placeholder).cast(pl.String), log)
    return numbers.set(is_placeholder, None)


def _is_plain(cells: pl.Series, numbers: pl.Series, decimal: DecimalMark | None) -> bool:
    """Whether every cell is a number as a program writes it, with no point that could group."""
    if numbers.null_count() > cells.null_count():
        return False
    pointed = cells.filter(cells.str.contains(".", literal=True)).head(1000)
    return pointed.is_empty() or (decimal != "," and not pointed.str.contains(EITHER_MARK).all())


def _parse(
    table: Table, column: str, cells: pl.Series, holds: Holds, given: DecimalMark | None, log: Log
) -> pl.Series:
    written = cells.unique(maintain_order=True)
    foreign = written.filter(written.str.contains(r"[^\x00-\x7f]")).to_list()
    texts = written.replace(foreign, list(map(with_ascii_digits, foreign))) if foreign else written
    texts = _without_brackets(texts, column, log).str.strip_chars_end(f"% {FOOTNOTES}")
    texts = texts.str.replace(_NOUGHT, "0")
    mark = "."
    if texts.str.contains("[0-9][.,]|[.,][0-9]").any():
        mark = log.decide(decimal_question(table, column, texts, holds), given)
    digits = texts.str.replace_all(r"[ '’,]" if mark == "." else r"[ '’.]", "")
    numbers = digits.str.replace(",", ".").cast(pl.Float64, strict=False)
    return cells.replace_strict(
        written, numbers.set(~texts.str.contains(number_pattern(mark)), None)
    )


def _without_brackets(texts: pl.Series, column: str, log: Log) -> pl.Series:
    """Bulletins write `30 (2)` for cases and deaths, or for a count and its share."""
    if not texts.str.contains(_BRACKETED).any():
        return texts
    question = Question(
        f"brackets:{column}",
        Message(
            "brackets.which",
            "Cells of {column, quoted} hold two numbers, as in 30 (2). Which is to be read?",
            column=column,
        ),
        {
            "before": Message("brackets.before", "The one before the brackets."),
            "inside": Message("brackets.inside", "The one inside them."),
        },
    )
    question.favour("before", STRONG)
    if log.decide(question) == "inside":
        return texts.str.replace(r"^[0-9][0-9., ]*$", "0").str.replace(_BRACKETED, "$2")
    log.say("numbers", Message("brackets.left", "Numbers in brackets were left out."))
    return texts.str.replace(_BRACKETED, "$1")


def _report_missing(table: Table, column: str, marks: pl.Series, log: Log) -> None:
    """The marks come from a fixed list, so they can be quoted."""
    if len(marks):
        said = Message(
            "numbers.missing",
            "{table}: {count, plural, one {# cell} other {# cells}} of {column, quoted} marked "
            "{marks, quoted} read as missing, not as zero.",
            table=table.name,
            count=len(marks),
            column=column,
            marks=marks.unique().sort().to_list(),
        )
        log.say("missing", said)
