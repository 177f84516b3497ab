"""A row for each cell of a wide table, with what its heading said in columns."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from epivane.reading.columns.measures import without_running_totals
from epivane.reading.formats.table import COLUMN, Table
from epivane.reading.periods.spellings import part_number
from epivane.reading.wide.compound import Heading
from epivane.reading.wide.groups import TOTAL, facets
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_plain_count,
    mentions,
    number_role,
    words,
)
from epivane.reading.words.labels import is_total

VALUE = "(value)"
"""The column that the cells of a wide table go to."""

_VAGUE = lex.GENERIC | lex.FILLER | lex.INCIDENT | lex.CUMULATIVE
_WEEKS_IN_A_MONTH = 5


def unpivoted(table: Table, headings: Mapping[str, Heading], key: str) -> Table:
    """The key and the value come last, where `Table.cell` looks for them."""
    worth = _worth_reading(headings)
    wide = table.frame.drop(c for c, heading in headings.items() if heading.measure not in worth)
    headings = {c: heading for c, heading in headings.items() if heading.measure in worth}
    columns = list(headings)
    cells = [wide[column] for column in columns]
    if len({column.dtype for column in cells}) > 1:
        are_numbers = all(column.dtype.is_numeric() or column.dtype == pl.Null for column in cells)
        cells = [column.cast(pl.Float64 if are_numbers else pl.String) for column in cells]
    positions = np.repeat(np.arange(len(columns), dtype=np.uint32), wide.height)
    rows = np.tile(np.arange(wide.height, dtype=np.uint32), len(columns))
    keys, measures = map(list, zip(*headings.values(), strict=True))
    added = {**_told_by(measures, key), key: keys}
    long = wide.select(*(pl.nth(n) for n, c in enumerate(wide.columns) if c not in headings))[rows]
    return table.with_frame(
        long.with_columns(
            *(_repeatable(name, texts).gather(positions) for name, texts in added.items()),
            pl.concat([column.alias(VALUE) for column in cells], rechunk=True),
            _repeatable(COLUMN, columns).gather(positions),
        )
    )


def _worth_reading(headings: Mapping[str, Heading]) -> set[str]:
    """Of the measures in the headings, counts make their own rates and running totals idle."""
    measures = list(dict.fromkeys(measure for _, measure in headings.values()))
    for measure in measures:  # `M+F` beside `M` and `F`.
        if len(measures) == 3 and re.fullmatch(r"\w ?\+ ?\w", measure):
            return {measure}
    if not any(number_role(m) is Role.COUNT or _is_bare_count(m) for m in measures):
        return set(measures)
    measures = [m for m in measures if _is_bare_count(m) or not _is_vague(m)]
    return {m for m in without_running_totals(measures) if number_role(m) is not Role.DERIVED}


def _told_by(measures: list[str], key: str) -> dict[str, list[str]]:
    """The columns that the headings give beside their key."""
    by_measure = facets(set(measures))
    measures, ages, sexes = map(list, zip(*map(by_measure.__getitem__, measures), strict=True))
    told = {
        name: groups for name, groups in (("(age)", ages), ("(sex)", sexes)) if {*groups} != {TOTAL}
    }
    distinct = set(measures)
    if len(distinct) == 1 and _is_bare_count(measures[0]):
        return told
    cases = next((m for m in measures if count_kind(m) == "cases" and is_plain_count(m)), "cases")
    distinct = set(measures := [measure or cases for measure in measures])
    parts = [measure for measure in distinct if not is_total(measure)]
    weeks = [part_number(part, "week") or 99 for part in parts]
    if len(parts) > 1 and key != "(group)" and max(weeks) <= _WEEKS_IN_A_MONTH:
        # As weeks, they would be taken for those of the year.
        numbered = {part: f"part {week}" for part, week in zip(parts, weeks, strict=True)}
        return {"(group)": [numbered.get(measure, measure) for measure in measures], **told}
    # Names that say nothing of what is counted may be places, or parts that add up.
    is_silent = len(parts) > 1 and {*map(number_role, parts)} <= {Role.UNKNOWN, Role.PLACE}
    return {"(heading)" if is_silent and key != "(location)" else "(measure)": measures, **told}


def _is_vague(measure: str) -> bool:
    return _VAGUE.issuperset(words(measure))


def _is_bare_count(measure: str) -> bool:
    """`No.` or `This week`."""
    return _is_vague(measure) and not mentions(measure, lex.CUMULATIVE)


def _repeatable(name: str, texts: list[str]) -> pl.Series:
    return pl.Series(name, texts, pl.Enum(dict.fromkeys(texts).keys()))
