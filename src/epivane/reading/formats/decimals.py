"""Whether a point or a comma in a number marks decimals or thousands."""

from typing import Literal

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import FAR_AHEAD, HINT, PROOF, SIGN, Question
from epivane.spec.options.data import DecimalMark

Holds = Literal["counts", "measurements", "either"]
"""Counts are whole, so among small whole ones 1.234 is over a thousand."""

EITHER_MARK = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_OTHER: dict[str, DecimalMark] = {".": ",", ",": "."}
_NEIGHBOURS = 20


def number_pattern(mark: str) -> str:
    """Groups of two allow for lakhs, as in 1,23,456."""
    group = "[ '’,]" if mark == "." else "[ '’.]"
    whole = rf"([1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}}|[0-9]*)"
    return rf"^[-+]?{whole}([{mark}][0-9]*)?([eE][-+]?[0-9]+)?$"


def _shown_mark(texts: pl.Series) -> DecimalMark | None:
    """The mark with which more of the cells are numbers."""
    point, comma = (texts.str.contains(number_pattern(mark)).sum() for mark in (".", ","))
    return None if point == comma else "." if point > comma else ","


def decimal_question(table: Table, column: str, texts: pl.Series, holds: Holds) -> Question:
    question = Question(
        "decimal",
        Message(
            "decimal.which",
            "{table}: which is the decimal mark in {column, quoted}?",
            table=table.name,
            column=column,
        ),
        {
            ".": Message("decimal.point", "The point: 1.234 is just over one."),
            ",": Message("decimal.comma", "The comma: 1.234 is over a thousand."),
        },
    )
    doubtful = texts.filter(texts.str.contains(EITHER_MARK))
    if (shown := _shown_mark(texts)) or doubtful.is_empty():
        why = Message("decimal.shown", "Some cells are numbers only so.")
        question.favour(shown or ".", PROOF, why)
        question.key += f":{column}".replace("=", "-")  # One answer serves all that are in doubt.
        return question
    written = "." if "." in doubtful[0] else ","
    if holds == "counts":
        question.favour(_OTHER[written], SIGN, Message("decimal.counts", "Counts are whole."))
    elif holds == "measurements":
        why = Message("decimal.measurements", "Measurements usually have decimals.")
        question.favour(written, FAR_AHEAD if written == "." else HINT, why)
    if holds != "measurements" and _reach_thousands(texts, doubtful):
        why = Message("decimal.large_only", "The mark is only in the cells that would be large.")
        question.favour(_OTHER[written], SIGN, why)
    if table.decimal and (written == "," or table.sheet):
        why = Message("decimal.format", "Files of this format mostly have that mark.")
        question.favour(table.decimal, FAR_AHEAD if table.sheet else HINT, why)
    others = [text for other in table.columns[:_NEIGHBOURS] for text in table.sample(other)]
    neighbours = pl.Series(others, dtype=pl.String)
    if shown := _shown_mark(neighbours.filter(~neighbours.str.contains(r"^\d\d?\.\d{4}$"))):
        why = Message("decimal.neighbours", "Other columns have that mark.")
        question.favour(shown, SIGN, why)
    return question


def _reach_thousands(texts: pl.Series, doubtful: pl.Series) -> bool:
    """Whole numbers stop short of 1,000, and the marked ones carry on from there."""
    whole = texts.cast(pl.Int64, strict=False).drop_nulls().to_numpy()
    whole = whole[whole > 0]
    marked = doubtful.str.replace("[.,]", "").cast(pl.Int64).to_numpy()
    if not len(whole) or whole.max() >= 1000 or 20 * len(whole) < len(marked):
        return False
    return bool(marked.min() < 2000 or marked.min() < 10 * whole.max() or len(marked) < 3)


def with_thousands_restored(values: Floats, column: str, log: Log) -> Floats:
    """A spreadsheet set to English takes 1.200 and 1.234 for fractions, and leaves 980 alone."""
    if not 300 <= np.fmax.reduce(values, initial=0) < 1000:
        return values
    is_broken = values - np.floor(values) > 0
    broken, whole = values[is_broken], values[~is_broken & (values > 0)]
    if not len(broken) or not len(whole) or not 1 < broken.min() < 2 or broken.max() > 100:
        return values
    if whole.max() < 300 or not np.allclose(broken.round(3), broken, rtol=0):
        return values
    question = Question(
        f"thousands:{column}",
        Message(
            "thousands.lost",
            "Among whole counts in the hundreds, {column, quoted} has some like 1.2 or 1.234. Are "
            "those thousands?",
            column=column,
        ),
        {
            "yes": Message("thousands.yes", "Yes: 1.2 is 1,200."),
            "no": Message("thousands.no", "No: they are fractions."),
        },
    )
    is_lost = log.decide(question) == "yes"
    return np.where(is_broken, (1000 * values).round(), values) if is_lost else values
