"""DHIS2's combinations of categories, which may say what is counted as well as among whom."""

from itertools import chain, filterfalse, groupby
from operator import itemgetter

import polars as pl

from epivane.reading.formats.table import Table, combined, distinct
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
from epivane.reading.words.labels import cases_and_deaths, is_statistic
from epivane.reading.words.verdicts import finding

_COMBINED = lex.vocabulary("categoryoptioncombo attributeoptioncombo disaggregation")
_TARGETS = lex.vocabulary("target targets meta metas cible objectif")


def with_measures_named(table: Table) -> Table:
    """`<5, Deaths` is not added to `<5, Cases`: the measure goes to the name of what is counted."""
    for column in (column for column in table.columns if mentions(column, _COMBINED)):
        texts, codes = table.labels(column)
        if not _apart(texts):
            continue
        subject = _subject(table)
        names, named = table.labels(subject) if subject else ([""], 0 * codes)
        rows, pairs = distinct(combined(named, codes))
        found = [(names[named[row]], texts[codes[row]]) for row in rows]
        labels = {name: [text for _, text in own] for name, own in groupby(found, itemgetter(0))}
        apart = {
            name: {} if any(map(_is_the_rest, own)) else _apart(own) for name, own in labels.items()
        }
        cells = [(name, *apart[name].get(text, (text, ""))) for name, text in found]
        subjects = [_joined(name, measure) for name, _, measure in cells]
        table = table.with_frame(
            table.frame.with_columns(
                pl.Series(column, [group for _, group, _ in cells]).gather(pairs),
                pl.Series(subject or "(disease)", subjects).gather(pairs),
            )
        )
    return table


def _apart(labels: list[str]) -> dict[str, tuple[str, str]]:
    """The group and the measure in each, if they have measures of several kinds."""
    parts = {label: [part.strip() for part in label.split(",")] for label in labels}
    spelt = cases_and_deaths(chain(*parts.values()))
    parts = {label: [spelt.get(part, part) for part in own] for label, own in parts.items()}
    found = {
        label: (", ".join(filterfalse(_kind, own)) or "default", " ".join(filter(_kind, own)))
        for label, own in parts.items()
    }
    kinds = {_kind(measure) or "cases" for _, measure in found.values()}
    return found if len(kinds) > 1 else {}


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
