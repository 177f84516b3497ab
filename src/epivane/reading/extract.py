"""From one table to its records: its layout, then each row's period, place and values."""

from dataclasses import replace

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.columns.combinations import with_measures_named
from epivane.reading.columns.layout import Layout, describe, find_layout
from epivane.reading.columns.records import JOHNS_HOPKINS, TARGETS, Records
from epivane.reading.columns.roles import Pins, pinned_roles, with_columns_chosen, with_rows_chosen
from epivane.reading.columns.unexplained import separating_column, unknown_in_list
from epivane.reading.formats.table import COLUMN, Labels, Table, combined, distinct
from epivane.reading.log import Log
from epivane.reading.periods.dated_rows import dated_rows
from epivane.reading.periods.times import UNDATED, read_dates
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.places.row_places import UNKNOWN, every_place, merge_spellings, place_rows
from epivane.reading.rows import lists
from epivane.reading.rows.cases import NoCasesError, only_cases
from epivane.reading.rows.ending import last_report
from epivane.reading.rows.placed import Rows
from epivane.reading.rows.privacy import screened
from epivane.reading.rows.row_values import readings_in
from epivane.reading.wide.lengthening import lengthened
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import mentions, names_disease, words
from epivane.spec.options.data import DataOptions

_DHIS2 = lex.vocabulary("orgunit ou")
_DAYS_WITHOUT_A_CASE = 14


def records_of(
    table: Table, options: DataOptions, log: Log, *, joined: bool = False, is_alone: bool = True
) -> Records:
    """In a `joined` table every measure is a covariate, and every level of place is kept."""
    pins, as_written = pinned_roles(table, log), table
    every_row = lengthened(with_columns_chosen(table, pins), pins, options, log)
    table = with_measures_named(with_rows_chosen(every_row, pins, log))
    table, layout, is_list = _laid_out(table, pins, options, log, joined)
    describe(table, layout, pins, log)
    is_void = False
    try:
        table = table if joined else only_cases(table, layout, log)
    except NoCasesError:
        if is_alone or not (is_list and layout.ids):
            raise
        is_void = True
    if layout.is_personal:
        table = screened(table, layout.categories, layout.spare, log, are_diseases=True)
    table, times, period = dated_rows(table, layout.when, layout.reported, options, log)
    versions = _version_days(table, layout.when.version, options, log) if not is_list else None
    rows = Rows(table, times, versions, _categories(table, layout, log), np.empty(0, np.int32))
    if joined:
        placed = every_place(table, layout.where, log)
    else:
        private = layout.spare if layout.is_personal else None
        counts = next(iter(layout.reported), None)
        placed = place_rows(table, layout.where, rows.keys, counts, is_list, private, options, log)
    rows = replace(rows, places=placed.codes)
    if (placed.codes < 0).any():
        rows = rows.filter(placed.codes >= 0)
    omits_zeros = any(mentions(column, _DHIS2) for column in layout.where.used)
    readings, groups = readings_in(rows, layout, is_list, omits_zeros, options, log)
    ends = [last_report(readings, log if is_alone else None)]
    if is_list and len(table) < len(every_row):
        ends.append(lists.last_day(every_row, layout.when, options, log))
        if ends[0] and layout.when.reported:
            end = lists.last_day(every_row, TimeColumns(layout.when.reported), options, log)
            ends.append(end if end and end <= ends[0] + _DAYS_WITHOUT_A_CASE else None)
    is_among_lists = is_list and not is_alone
    return Records(
        name=table.name,
        places=placed.places,
        readings=readings,
        groups=groups,
        period=period,
        weeks=times.weeks,
        assumed_weeks=times.assumed_weeks,
        is_list=is_list,
        is_personal=is_list and layout.is_personal,
        is_void=is_void,
        omits_zeros=omits_zeros,
        hints=(*table.titles, table.sheet or "", *_johns_hopkins(table)),
        levels=len(placed.places[0].path) if is_list else max(len(layout.where.levels), 1),
        depth=placed.depth,
        reaches=max(filter(None, ends), default=None),
        fingerprints=lists.fingerprints(rows.table, as_written, layout, rows.times)
        if is_among_lists
        else None,
    )


def _laid_out(
    table: Table, pins: Pins, options: DataOptions, log: Log, joined: bool
) -> tuple[Table, Layout, bool]:
    """A role given to one column changes what the others are, so the layout is found afresh."""
    while True:
        trial = log.aside()
        layout = find_layout(table, pins, options, trial, joined)
        is_list = not joined and lists.is_list(table, layout, trial)
        if is_list:
            found = unknown_in_list(table, layout, pins) if layout.is_personal else None
        elif not layout.gathered and not (options.duplicates and layout.where.levels):
            found = separating_column(only_cases(table, layout, log.aside()), layout, pins)
        else:
            found = None
        if found is None or trial.judge.open:
            log.adopt(trial, with_notes=found is None)
        if found is None:
            break
        column, question = found
        pins[column] = log.decide(question)
        table = with_rows_chosen(with_columns_chosen(table, pins), {column: pins[column]}, log)
    if COLUMN not in table.frame.columns:
        log.say(
            "layout",
            Message(
                "layout.rows",
                "{name}: {is_list, select, true {a list of cases or outbreaks, which add up} "
                "other {a long table of totals}}, with {count, plural, one {# row} other {# "
                "rows}}.",
                name=table.name,
                is_list=is_list,
                count=len(table),
            ),
        )
    if is_list:
        layout = replace(layout, measures=[m for m in layout.measures if m.kind in TARGETS])
    return table, layout, is_list


def _johns_hopkins(table: Table) -> list[str]:
    headings = {("province", "state"), ("country", "region")}
    is_theirs = COLUMN in table.frame.columns and set(map(words, table.columns)) >= headings
    return [JOHNS_HOPKINS] if is_theirs else []


def _version_days(table: Table, column: str | None, options: DataOptions, log: Log) -> Ints | None:
    if column is None:
        return None
    trial = log.aside()
    days = read_dates(table, column, options, trial).days
    log.adopt(trial, with_notes=False)
    if (days == UNDATED).any():
        cell = table.cell(column, int(days.argmin()))
        raise InputError(Message("versions.undated", "{cell} has no date.", cell=cell))
    return days


def _categories(table: Table, layout: Layout, log: Log) -> Labels | None:
    """Columns that add nothing to the first, such as a disease's code, are left out of the name."""
    if not layout.categories:
        return None
    parts = [merge_spellings(table.labels(column), log) for column in layout.categories]
    parts.sort(key=lambda part: (-len(part.texts), not names_disease(part.texts[0])))
    rows, codes = distinct(combined(*(part.codes for part in parts)))
    if len(rows) == len(parts[0].texts):
        parts = parts[:1]
    parts = [part for part in parts if len(part.texts) > 1] or parts
    names = [" ".join(part.texts[part.codes[row]] for part in parts) for row in rows]
    return Labels([name.strip() or UNKNOWN for name in names], codes)
