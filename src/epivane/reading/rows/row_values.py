"""The readings in a table whose rows have been dated and placed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from epivane.core.arrays import Floats, Ints
from epivane.core.messages.message import Message
from epivane.reading.columns.layout import Layout
from epivane.reading.columns.measures import Measure, labelled
from epivane.reading.columns.profiles import codes_of
from epivane.reading.columns.records import Readings
from epivane.reading.formats.table import Labels, Table, combined, distinct, rows_by_code
from epivane.reading.log import Log
from epivane.reading.rows.arrivals import death_days, report_days, with_arrivals
from epivane.reading.rows.breakdowns import TOTAL, breakdowns_of
from epivane.reading.rows.cells import is_fractional, values_of
from epivane.reading.rows.margins import lacking_parts
from epivane.reading.rows.outcomes import died
from epivane.reading.rows.placed import Rows
from epivane.reading.rows.repeats import Grouping, group_rows
from epivane.reading.rows.week_53 import with_surplus_weeks_settled
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, count_kind, mentions, number_role
from epivane.spec.options.data import DataOptions

_ONE_A_ROW = "(rows)"


def readings_in(
    rows: Rows, layout: Layout, is_list: bool, omits_zeros: bool, options: DataOptions, log: Log
) -> tuple[list[Readings], list[Readings]]:
    """The readings of each measure, and those of each age and sex."""
    table, days = rows.table, rows.times.days
    values = {
        m.column: values_of(table, m, days, is_list, omits_zeros, options, log)
        for m in layout.measures
    }
    reported = {column: values[column] for column in layout.reported}
    if rows.times.surplus.any():
        values |= (reported := with_surplus_weeks_settled(rows, reported, is_list, options, log))
    if layout.gathered and not is_list:
        options = replace(options, duplicates=options.duplicates or "sum")
    strata = layout.having(Role.STRATUM)
    keys = combined(rows.places, *rows.keys)
    apart = rows.times.surplus | rows.times.split
    grouping = group_rows(table, keys, apart, strata, reported, is_list, options, log)
    measures = layout.measures or [_one_a_row(layout)]
    values = values or {_ONE_A_ROW: np.ones(len(table))}
    if layout.died:
        measures = [*measures, Measure(layout.died[0], "deaths", "count", "")]
        has_died = np.logical_or.reduce([died(table, column) for column in layout.died])
        values[layout.died[0]] = has_died.astype(float)
    chosen = slice(None) if grouping is None else grouping.rows
    late = report_days(rows, layout, options, log) if is_list else None
    has_groups = rows.versions is None and (grouping is not None or is_list)
    breakdowns = breakdowns_of(table, strata) if has_groups else {}
    readings, groups = list[Readings](), list[Readings]()
    for measure in measures:
        numbers = values[measure.column]
        is_target = measure.column in reported or not reported
        if grouping is not None:
            numbers = _combined(
                rows, layout, measure, values, grouping, is_list or omits_zeros, log
            )
        found = list(_readings(rows, chosen, numbers, measure, is_target))
        own, known = values[measure.column], late
        if measure.column in layout.died:
            known = death_days(rows, own > 0, late, options, log)
        if known is not None:
            found = with_arrivals(found, rows, known, own, grouping)
        readings += found
        if breakdowns and is_target and measure.kind == "count":
            groups += _by_group(rows, breakdowns, measure, values[measure.column], grouping)
    return readings, groups


def _one_a_row(layout: Layout) -> Measure:
    """A list by date of death counts deaths."""
    name = "deaths" if count_kind(layout.when.used[0]) == "deaths" else "cases"
    return Measure(_ONE_A_ROW, name, "count", "")


def _combined(
    rows: Rows,
    layout: Layout,
    measure: Measure,
    values: dict[str, Floats],
    grouping: Grouping,
    omits_zeros: bool,
    log: Log,
) -> Floats:
    """One value for each group of rows."""
    own, strata = values[measure.column], layout.having(Role.STRATUM)
    if measure.kind == "population":
        return grouping.population(own)
    if measure.kind == "covariate":
        return grouping.sums(own) if measure.name == "tests" else grouping.means(own)
    if np.bincount(grouping.groups, grouping.members).max() <= 1:
        return grouping.sums(own)
    if _kind(measure, own) == "rate":
        people = [values[m.column] for m in layout.measures if m.kind == "population"]
        if not people:
            message = Message("groups.averaged", "Rates were averaged without weighting.")
            log.warn("rows", message)
        return grouping.means(own, people[0] if people else None)
    sums = grouping.sums(own)
    if not strata or omits_zeros:
        return sums
    kept = grouping.members
    series = distinct(combined(rows.places, *rows.keys[1:]))[1]
    parts = codes_of(rows.table, strata)
    lacks = lacking_parts(grouping.groups[kept], series[kept], parts[kept], own[kept], len(sums))
    if count := int((lacks & ~np.isnan(sums)).sum()):
        message = Message(
            "groups.lacking",
            "{count, plural, one {# sum is} other {# sums are}} missing, since one of the groups "
            "in {columns, quoted} did not report.",
            count=count,
            columns=strata,
        )
        log.warn("missing", message)
    return np.where(lacks, np.nan, sums)


def _kind(measure: Measure, values: Floats) -> str:
    is_vague = measure.kind == "count" and number_role(measure.column) is not Role.COUNT
    return "rate" if is_vague and is_fractional(values) else measure.kind


def _readings(
    rows: Rows, chosen: Ints | slice, values: Floats, measure: Measure, by_category: bool
) -> Iterator[Readings]:
    table, places, days = rows.table, rows.places[chosen], rows.times.days[chosen]
    versions = None if rows.versions is None else rows.versions[chosen]
    categories = rows.categories if by_category else None
    lone = categories.texts[0] if categories and len(categories.texts) == 1 else None
    for part, within in _parts(categories, chosen, measure):
        yield Readings(
            name=part.name or ("value" if part.kind == "covariate" else _name_of_values(table)),
            kind="rate" if _kind(part, values[within]) == "rate" else part.kind,
            places=places[within],
            days=days[within],
            values=values[within],
            versions=None if versions is None else versions[within],
            column=part.column,
            heading=part.heading,
            disease=lone if measure.name and lone and not count_kind(lone) else None,
            trusted=not table.is_file and part.column == "value",
        )


def _parts(
    categories: Labels | None, chosen: Ints | slice, measure: Measure
) -> Iterator[tuple[Measure, Ints | slice]]:
    """A measure for each category, with its rows. A lone disease leaves `cases` called `cases`."""
    if categories is None or (len(categories.texts) == 1 and measure.name is not None):
        yield measure, slice(None)
        return
    codes = categories.codes[chosen]
    for within in rows_by_code(codes):
        yield labelled(categories.texts[codes[within[0]]], measure), within


def _name_of_values(table: Table) -> str:
    """Where no heading says what is counted, the sheet's name, its title or the file's name may."""
    for title in (table.sheet or "", " ".join(table.titles), PurePath(table.name).name):
        if len(kinds := [kind for kind, said in lex.COUNTS.items() if mentions(title, said)]) == 1:
            return kinds[0]
    return "visits" if mentions(table.name, lex.vocabulary("visits")) else "cases"


def _by_group(
    rows: Rows,
    breakdowns: dict[str, Labels],
    measure: Measure,
    values: Floats,
    grouping: Grouping | None,
) -> Iterator[Readings]:
    if grouping is None:
        every = np.arange(len(values))
        grouping = Grouping(every, every, np.ones(len(values), dtype=bool))
    for by, (names, codes) in breakdowns.items():
        # Beside rows for both sexes, those for each are the same people again.
        counts = grouping.members
        if TOTAL in names:
            others = [labels for other, labels in breakdowns.items() if other != by]
            totals = [o.codes == o.texts.index(TOTAL) for o in others if TOTAL in o.texts]
            counts = np.logical_and.reduce([np.ones(len(values), dtype=bool), *totals])
        cells = grouping.groups.astype(np.int64) * len(names) + codes
        weights = np.nan_to_num(values) * counts
        size = len(grouping.rows) * len(names)
        sums = np.bincount(cells, weights, size).astype(float, copy=False).reshape(-1, len(names))
        for at, name in enumerate(names):
            if name != TOTAL and sums[:, at].any():
                for readings in _readings(rows, grouping.rows, sums[:, at], measure, True):
                    yield replace(readings, group=(by, name))
