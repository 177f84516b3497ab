"""DHIS2's combinations of categories, which may say what is counted as well as among whom."""

from itertools import chain, filterfalse

import polars as pl

from epivane.reading.formats.table import Table
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_measure,
    is_plain_count,
    mentions,
    text_role,
    words,
)
from epivane.reading.words.labels import cases_and_deaths, finding, is_statistic

_COMBINED = lex.vocabulary("categoryoptioncombo attributeoptioncombo disaggregation")
_TARGETS = lex.vocabulary("target targets meta metas cible objectif")


def with_measures_named(table: Table) -> Table:
    """`<5, Deaths` is not added to `<5, Cases`: the measure goes to the name of what is counted."""
    for column in (column for column in table.columns if mentions(column, _COMBINED)):
        texts, codes = table.labels(column)
        parts = [[part.strip() for part in text.split(",")] for text in texts]
        spelt = cases_and_deaths(chain(*parts))
        parts = [[spelt.get(part, part) for part in own] for own in parts]
        groups = [", ".join(filterfalse(_kind, own)) or "default" for own in parts]
        measures = [" ".join(filter(_kind, own)) for own in parts]
        kinds = set(map(_kind, measures)) - {None}
        if kinds <= {"cases"} or kinds == {"unconfirmed"} or any(map(_is_the_rest, texts)):
            continue
        subject = _subject(table)
        names, named = table.labels(subject) if subject else ([""], 0 * codes)
        joined = [_joined(name, measure) for name in names for measure in measures]
        table = table.with_frame(
            table.frame.with_columns(
                pl.Series(column, groups).gather(codes),
                pl.Series(subject or "(disease)", joined).gather(named * len(texts) + codes),
            )
        )
    return table


def _is_the_rest(label: str) -> bool:
    """The living and the dead, or the positive and the negative, are parts of one whole."""
    return finding(label) == "negative" or mentions(label, lex.SURVIVED)


def _kind(part: str) -> str | None:
    said = set(words(part))
    if said and (said <= _TARGETS or said <= lex.TESTS or is_statistic(part)):
        return "other"
    return "unconfirmed" if said & lex.UNCONFIRMED else count_kind(part)


def _subject(table: Table) -> str | None:
    """The names of the data elements, or else their ids."""
    columns = [column for column in table.columns if text_role(column) is Role.CATEGORY]
    return max(columns, key=lambda column: table.share(column, is_measure), default=None)


def _joined(name: str, measure: str) -> str:
    if not name or not measure or (count_kind(measure) == "cases" and is_plain_count(measure)):
        return name or measure or "cases"
    return " ".join([*(word for word in name.split() if count_kind(word) != "cases"), measure])
