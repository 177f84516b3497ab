"""When the cases of a list were reported."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.reading.columns.layout import Layout
from epivane.reading.columns.records import Arrivals, Readings
from epivane.reading.formats.table import count_distinct, rows_by_code
from epivane.reading.log import Log
from epivane.reading.periods.candidates import holds_periods
from epivane.reading.periods.dated_rows import days_or_none
from epivane.reading.periods.delays import is_pending
from epivane.reading.periods.times import UNDATED, read_dates
from epivane.reading.rows.placed import Rows
from epivane.reading.rows.repeats import Grouping
from epivane.reading.rows.steps import later_steps, lists_the_case
from epivane.reading.words.headings import Role, count_kind
from epivane.reading.words.time_headings import event_of
from epivane.spec.options.data import DataOptions

DAYS_COMPARED, DAYS_OF_PACE = 182, 28
_LATE_DEATHS = "late deaths"
# A list that is up to date has no more days' worth of reports after its last onset.
_MOST_AFTER = 14
_FEW_BATCHES, _BATCH = 3, 10


def report_days(rows: Rows, layout: Layout, options: DataOptions, log: Log) -> Ints | None:
    """The day on which each case was reported, where a list is dated by an earlier event."""
    column, days = layout.when.reported, rows.times.reported
    if not (layout.is_personal or layout.spare.get(column or "") is Role.STRATUM):
        return None
    if column is not None and days is None:
        with suppress(InputError):  # The cases are still right without their delays.
            days = read_dates(rows.table, column, options, log.aside()).days
    if days is not None and is_pending(days, rows.times.days):
        said = Message(
            "reports.pending",
            "The latest cases have no {column, quoted} yet, so it does not show when they came in.",
            column=column,
        )
        log.say("periods", said)
        days = None
    if days is not None and _are_a_few_batches(days[days != UNDATED]):
        days = None
    for heading, step, later in later_steps(rows, layout.when, options, log):
        if lists_the_case(step, later, rows.times.days, days):
            column, days = heading, later if days is None else np.maximum(days, later)
            said = Message(
                "reports.entered",
                "A case is taken to have been known from its {column, quoted}.",
                column=column,
            )
            log.say("periods", said)
    if column is None or days is None:
        return None
    if (mistyped := days > _last_plausible(days, int(rows.times.days.max()))).any():
        said = Message(
            "reports.ahead",
            "{cell} lies well after all other reports{others, plural, =0 {} other {, as do # "
            "more}}. Such a case is counted, but its delay is taken to be unknown.",
            cell=rows.table.cell(column, int(mistyped.argmax())),
            others=int(mistyped.sum()) - 1,
        )
        log.say("periods", said)
        days = np.where(mistyped, UNDATED, days)
    return days


def _are_a_few_batches(days: Ints) -> bool:
    """The day of export, or a few weeks' lists, show nothing of the delay from day to day."""
    count = count_distinct(days) if len(days) else 0
    is_weekly = 1 < count <= _FEW_BATCHES and np.ptp(days) >= 7 * (count - 1)
    return bool(count == 1 or (is_weekly and len(days) >= _BATCH * count))


def death_days(
    rows: Rows, has_died: Bools, reported: Ints | None, options: DataOptions, log: Log
) -> Ints | None:
    """A death cannot be known before it happens, though its case may long have been."""
    if reported is not None:
        deaths = rows.table.filter(has_died)
        ends = [c for c in deaths.columns if event_of(c) == "outcome" and holds_periods(deaths, c)]
        for column in sorted(ends, key=lambda column: count_kind(column) != "deaths"):
            if (days := days_or_none(rows.table, column, options, log)) is not None:
                return np.asarray(np.minimum(np.maximum(reported, days), reported.max()))
    said = Message(
        "deaths.to_come", "Without dates of both report and death, late deaths are not estimated."
    )
    log.say(_LATE_DEATHS, said)
    return reported


def lacks_deaths(panel: Panel) -> Bools:
    """By series, whether it counts the deaths of a list that does not show how late they come."""
    is_noted = any(note.topic == _LATE_DEATHS for note in panel.notes)
    return np.tile([is_noted and bool(t.deaths_among) for t in panel.targets], len(panel.locations))


def _last_plausible(reported: Ints, last_case: int) -> int:
    """The last day of reports, but for a few that follow a long silence."""
    counts = np.bincount(reported[reported > last_case - DAYS_OF_PACE] - last_case + DAYS_OF_PACE)
    so_far, days = counts.cumsum(), np.arange(DAYS_OF_PACE, len(counts))
    after = counts.sum() - so_far[days]
    pace, lately = ((so_far[days] - so_far[days - span]) / span for span in (DAYS_OF_PACE, 7))
    is_few = (after <= np.maximum(3, pace / 20)) & (4 * after + 5 < pace * (days[-1:] - days))
    silence = np.searchsorted(so_far, so_far[days], "right") - days
    # In a list that was cut off at an onset, the last reports rightly peter out.
    is_live = (2 * lately > pace) & (so_far[days] - so_far[days[:1]] <= _MOST_AFTER * pace)
    ends = days[is_few & is_live & (pace * silence > 5)]
    return last_case - DAYS_OF_PACE + int(ends.min(initial=len(counts)))


def with_arrivals(
    readings: list[Readings], rows: Rows, reported: Ints, values: Floats, grouping: Grouping | None
) -> list[Readings]:
    if not (reported > rows.times.days).any():
        return readings
    counts = np.nan_to_num(values) * (1 if grouping is None else grouping.members)
    reported = np.where(reported == UNDATED, UNDATED, np.maximum(reported, rows.times.days))
    every = Arrivals(rows.places, rows.times.days, reported, counts)
    if len(readings) == 1:
        return [replace(readings[0], arrivals=every)]
    parts = rows_by_code(rows.keys[1])
    return [
        replace(own, arrivals=every.of(mine)) for own, mine in zip(readings, parts, strict=True)
    ]


def days_off(late: Sequence[Arrivals]) -> list[int]:
    """The days since 1970, modulo 7, on which an office hardly ever dates a report."""
    recent = [each.reported[each.reported > each.days.max() - DAYS_COMPARED] for each in late]
    counts = sum((np.bincount(each % 7, minlength=7) for each in recent), np.zeros(7, dtype=int))
    return np.flatnonzero(100 * (counts + 0.5) < counts.sum()).tolist()
