"""When the cases of a list were reported."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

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
from epivane.reading.periods.delays import ends_with_the_list, is_overwritten, is_pending
from epivane.reading.periods.times import UNDATED, read_dates
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.rows.placed import Rows
from epivane.reading.rows.repeats import Grouping
from epivane.reading.words.headings import Role, count_kind
from epivane.reading.words.time_headings import event_of, says
from epivane.spec.options.data import DataOptions

DAYS_COMPARED, DAYS_OF_PACE = 182, 28
_LATE_DEATHS = "late deaths"
# A list that is up to date has no more days' worth of reports after its last onset.
_MOST_AFTER = 14
_SOME, _HALF, _MOSTLY, _NEARLY_ALL, _FEWEST_SITTINGS = 0.1, 0.5, 0.8, 0.95, 6


class Step(Enum):
    """What a case's later date is of."""

    ENTRY = auto()
    CARE = auto()
    OUTCOME = auto()
    UNKNOWN = auto()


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
    if days is not None and days.min() == days.max():  # It is the day of export.
        days = None
    for heading, step, later in _steps(rows, layout.when, options, log):
        if _lists_the_case(step, later, rows.times.days, days):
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


def _steps(
    rows: Rows, when: TimeColumns, options: DataOptions, log: Log
) -> list[tuple[str, Step, Ints]]:
    """The columns that may say when a case was listed, with their days, from the earliest."""
    found = {}
    for column in (c for c in (*when.others, *when.ignored) if c != when.reported):
        event = event_of(column)
        if says(column, "entry") and event != "unrelated":
            found[column] = Step.ENTRY
        elif event in ("unrelated", "onset", "bookkeeping") or says(column, "edit"):
            continue
        elif says(column, "receipt") or event in ("care", "report"):
            found[column] = Step.CARE
        else:
            found[column] = Step.OUTCOME if event == "outcome" else Step.UNKNOWN
    dated = [
        (column, step, days)
        for column, step in found.items()
        if holds_periods(rows.table, column)
        and (days := days_or_none(rows.table, column, options, log)) is not None
        and (days != UNDATED).any()
    ]
    return sorted(dated, key=lambda x: np.mean(x[2] - rows.times.days, where=x[2] != UNDATED))


def _lists_the_case(step: Step, days: Ints, began: Ints, known: Ints | None) -> bool:
    """No export has a case before a step that even the latest cases have been through.

    Taking one for that wrongly would raise false alerts, so a doubtful one is passed over.
    """
    since = began if known is None else np.maximum(known, began)
    is_named = step in (Step.ENTRY, Step.CARE)
    if (days >= began).mean() < (_MOSTLY if is_named else _NEARLY_ALL) or is_pending(days, began):
        return False
    is_first = is_named and known is None
    if (days > since).mean() < (_SOME if is_first or step is Step.ENTRY else _HALF):
        return False
    # A list that was typed in at a few sittings shows nothing of the usual delay.
    if count_distinct(days) < max(_FEWEST_SITTINGS, np.ptp(began) / 10):
        return False
    if is_first or (step is Step.UNKNOWN and known is not None):
        return is_first
    return ends_with_the_list(days, since) and (
        step is Step.ENTRY or not is_overwritten(days, since)
    )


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
