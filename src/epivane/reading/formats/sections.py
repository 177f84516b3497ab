"""Rows that head a section: a disease, a year or a place, which holds for the rows below."""

from collections.abc import Callable

import numpy as np
import polars as pl

from epivane.reading.formats.headers import filled, is_datum
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_plain_count,
    mentions,
    names_disease,
    text_role,
    time_part,
)
from epivane.reading.words.labels import YEAR, is_disease_name, is_total
from epivane.reading.words.time_words import month_named

_LONGEST_PIVOT = 50_000
_QUARTER = r"(?i)^(q|qtr|trim\.?) ?[1-4]$"


def with_sections_named(frame: pl.DataFrame) -> pl.DataFrame:
    """With a column for what such rows say, in their place. The last column numbers the rows."""
    top = filled(frame.row(0)[:-1]) if frame.height > 2 and frame.width > 2 else []
    if top and YEAR.fullmatch(top[0]) and _is_pivot(frame):
        names = frame.to_series().str.strip_chars()
        kept = ~names.str.contains(_QUARTER).fill_null(False)
        return _sectioned(frame.filter(kept), names.filter(kept), "(year)", YEAR.fullmatch, 1)
    if len(top) > 2 and not is_datum(top[0]) and all(map(str.isdecimal, top[1:])):
        return _with_deaths_below(_unnested(frame))
    if len(top) != 1 or frame.width < 4:
        return frame
    if is_disease_name(top[0]) or (count_kind(top[0]) and is_plain_count(top[0])):
        return _sectioned(frame, _lone_cells(frame), "(disease)", _says_what)
    if YEAR.fullmatch(top[0]) and "year" not in map(time_part, frame.columns):
        return _sectioned(frame, _lone_cells(frame), "(year)", YEAR.fullmatch)
    if _is_list_without_places(frame) and _is_name(top[0]):
        heading = "(location)" if mentions(top[0], lex.PLACES) else "(section)"
        return _sectioned(frame, _lone_cells(frame), heading, _is_name)
    return frame


def _says_what(text: str) -> bool:
    return names_disease(text) or bool(count_kind(text) and is_plain_count(text))


def _unnested(frame: pl.DataFrame) -> pl.DataFrame:
    """A pivot table puts each place's sum above its diseases, all in one column."""
    if frame.height > _LONGEST_PIVOT or not (names := frame.to_series()).is_duplicated().any():
        return frame
    cells = frame[:, 1:-1].cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    end = len(cells) - is_total(names[-1] or "")
    sums, is_outer, at = cells[:end].sum(1).cumsum(), np.zeros(len(cells), dtype=bool), 0
    while at < end:
        last = int(sums.searchsorted(sums[at] + cells[at].sum(), "right")) - 1
        if last <= at or not np.array_equal(cells[at], cells[at + 1 : last + 1].sum(0)):
            return frame
        is_outer[at], at = True, last + 1
    if names.is_duplicated().filter(is_outer).any():
        return frame
    outer = names.set(pl.Series(~is_outer), None).forward_fill().alias("(section)")
    # The heading is that of one of the two, and only their values can tell which.
    frame = frame.rename({names.name: "(within)"}).insert_column(0, outer)
    return frame[:end].filter(~is_outer[:end])


def _with_deaths_below(frame: pl.DataFrame) -> pl.DataFrame:
    """The places may come again under a title that speaks of deaths, with no second header."""
    if frame.height > _LONGEST_PIVOT or frame[frame.columns[1]].str.len_bytes().fill_null(0).min():
        return frame
    titles = _lone_cells(frame).drop_nulls()
    if len(titles) != 1 or count_kind(titles[0]) != "deaths":
        return frame
    names = frame.to_series()
    at = names.str.strip_chars().index_of(titles[0]) or 0
    if not at or names[at + 1 : at + 2].to_list() != [names[0]]:
        return frame
    measures = pl.Series("(disease)", ["cases"] * at + ["deaths"] * (frame.height - at))
    return frame.insert_column(frame.width - 1, measures).filter(pl.int_range(pl.len()) != at)


def _is_pivot(frame: pl.DataFrame) -> bool:
    """A spreadsheet's pivot table puts each year, with its sum, above its months."""
    below = frame.to_series().slice(1, 2).fill_null("")
    return any(month_named(text.strip()) and not text.strip().isdecimal() for text in below)


def _is_list_without_places(frame: pl.DataFrame) -> bool:
    has_people = sum(mentions(column, lex.PERSONS | lex.STRATA) for column in frame.columns) > 1
    return has_people and Role.PLACE not in map(text_role, frame.columns)


def _is_name(text: str) -> bool:
    is_period = is_datum(text) or month_named(text) or text_role(text) is Role.TIME
    return not is_period and len(text.split()) <= 4


def _lone_cells(frame: pl.DataFrame) -> pl.Series:
    cells = [pl.nth(n).str.strip_chars().replace("", None) for n in range(frame.width - 1)]
    is_alone = pl.sum_horizontal(cell.is_not_null() for cell in cells) == 1
    return frame.select(pl.when(is_alone).then(pl.coalesce(cells))).to_series()


def _sectioned(
    frame: pl.DataFrame,
    names: pl.Series,
    heading: str,
    heads: Callable[[str], object],
    fewest: int = 2,
) -> pl.DataFrame:
    is_section = pl.Series([bool(name and heads(name)) for name in names])
    if is_section.sum() < fewest:
        return frame
    # A footnote stays as bare as it was, and so is still seen to be one.
    column = names.set(~is_section, None).forward_fill().set(_lone_cells(frame).is_not_null(), None)
    return frame.insert_column(frame.width - 1, column.alias(heading)).filter(~is_section)
