"""Headings that mean something only beside the others, as `M` does beside `F`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from epivane.reading.columns.profiles import is_whole, some_numbers
from epivane.reading.formats.headers import GROUPED
from epivane.reading.formats.table import Table
from epivane.reading.wide.groups import TOTAL
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    mentions,
)
from epivane.reading.words.labels import (
    age_band,
    cases_and_deaths,
)
from epivane.reading.words.time_words import month_named

_LETTER = re.compile(r"(?<![^\s_(])[A-Z](?![^\s_)])")
_HEPATITIS = lex.vocabulary("hepatitis hepatite")
_LETTERED = lex.PLACES | lex.vocabulary("vitamin group serogroup type form")
_MOST_DATED = 3
_MALE_AND_FEMALE = ("MF", "MW", "HF", "HM", "LP")


def with_headings_in_full(table: Table) -> Table:
    """`M` and `F`, or `C` and `D`, mean something only as a pair of headings with no third."""
    siblings = defaultdict[tuple[str, str], dict[str, str]](dict)
    # A thousand dates as headings would each have their column sampled for nothing.
    lettered = (column for column in table.columns if any(map(str.isalpha, column)))
    for column in filter(table.is_numeric, lettered):
        above, joint, last = column.rpartition(GROUPED)
        siblings[above + joint, ""][last] = column
        for letter in _LETTER.finditer(column):
            siblings[column[: letter.start()], column[letter.end() :]][letter[0]] = column
    names: dict[str, str] = {}
    for (before, after), columns in siblings.items():
        meanings = _sexes(columns) or cases_and_deaths(columns)
        meant = {columns[text]: full for text, full in meanings.items() if text in columns}
        around = f"{before.rpartition(GROUPED)[2]} {after.partition(GROUPED)[0]}"
        is_label = mentions(around, _LETTERED)
        is_label |= mentions(before, _HEPATITIS) and not _sexes(columns)
        if not is_label and all(is_whole(table, column) for column in meant):
            names |= {c: before + full + after for c, full in _by_size(table, meant).items()}
    names |= _bands_made_dates(table.columns)
    is_free = len({*names.values()} - {*table.columns}) == len(names)
    return table.with_frame(table.frame.rename(names)) if names and is_free else table


def _by_size(table: Table, meant: dict[str, str]) -> dict[str, str]:
    """`C` and `M` are cas and morts, or in Vietnamese the other way round."""
    if sorted(meant.values()) != ["Cases", "Deaths"]:
        return meant
    smaller, larger = sorted(meant, key=lambda column: some_numbers(table, column).sum())
    return {larger: "Cases", smaller: "Deaths"}


def _bands_made_dates(columns: list[str]) -> dict[str, str]:
    """A spreadsheet makes `01-Apr` of the ages 1-4, and `May-14` of 5-14."""
    dated = {column: found for column in columns if (found := _band_of_date(column))}
    return dated if 0 < len(dated) <= _MOST_DATED and any(map(age_band, columns)) else {}


def _band_of_date(heading: str) -> str | None:
    if whole := re.fullmatch(r"20(\d\d)-(\d\d)-(\d\d)(?:[ T][0:]+)?", heading):
        year, number, day = map(int, whole.groups())
        return "{}-{}".format(*sorted((number, year if day == 1 and year < 20 else day)))
    match = re.fullmatch(r"(\d\d?)-([^\W\d]{3,4})\.?|([^\W\d]{3,4})\.?-(\d\d)", heading)
    if not match or not (month := month_named(match[2] or match[3])):
        return None
    return "{}-{}".format(*sorted((month, int(match[1] or match[4]))))


def _sexes(labels: Iterable[str]) -> dict[str, str]:
    letters = {label for label in labels if len(label) == 1} - {"T", "D"}
    pair = next((pair for pair in _MALE_AND_FEMALE if letters == set(pair)), None)
    if pair is None:
        return {}
    deaths = cases_and_deaths(["Cases", *(set(labels) - {*pair, "T"})])
    return deaths | {pair[0]: "Male", pair[1]: "Female", "T": TOTAL}
