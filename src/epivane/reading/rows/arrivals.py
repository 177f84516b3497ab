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
from epivane.reading.periods.times import UNDATED, read_dates
from epivane.reading.rows.placed import Rows
from epivane.reading.rows.repeats import Grouping
from epivane.reading.words.headings import Role, count_kind
from epivane.reading.words.time_headings import event_of, says
from epivane.spec.options.data import DataOptions

DAYS_COMPARED, DAYS_OF_PACE = 182, 28
_LATE_DEATHS = "late deaths"
# A list that is up to date has no more days' worth of reports after its last onset.
_MOST_AFTER = 14
_MOSTLY, _NEARLY_ALL, _FEWEST_SITTINGS = 0.8, 0.95, 6


def report_days(rows: Rows, layout: Layout, options: DataOptions, log: Log) -> Ints | None:
    """The day on which each case was reported, where a list is dated by an earlier event."""
    column, days = layout.when.reported, rows.times.reported
    if not (layout.is_personal or layout.spare.get(column or "") is Role.STRATUM):
        return None
    if column is not None and days is None:
        with suppress(InputError):  # The cases are still right without their delays.
            days = read_dates(rows.table, column, options, log.aside()).days
    if entry := _entry(rows, layout, options, log):
        column, entered = entry
        days = entered if days is None else np.maximum(days, entered)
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


def _entry(rows: Rows, layout: Layout, options: DataOptions, log: Log) -> tuple[str, Ints] | None:
    """The column and days of data entry. No export has a case before then.

    With no date of report, the same holds for any later step that every case has been through.
    """
    when = layout.when
    if not when.whole:
        return None
    entries = [c for c in (*when.ignored, *when.others) if says(c, "entry")]
    shares = {c: _MOSTLY for c in entries if event_of(c) in ("bookkeeping", "other")}
    steps = [] if when.reported else [c for c in when.others[::-1] if c not in shares]
    unnamed = [c for c in steps if not says(c, "receipt") and event_of(c) in ("other", "period")]
    named = [c for c in steps if c not in unnamed and event_of(c) != "onset"]
    shares |= {c: _MOSTLY if event_of(c) == "report" else _NEARLY_ALL for c in named}
    for column in [*sorted(shares, key=shares.__getitem__), *unnamed]:
        days = days_or_none(rows.table, column, options, log)
        if days is None or (days >= rows.times.days).mean() < shares.get(column, _NEARLY_ALL):
            continue
        if column in unnamed and not _ends_with_the_list(days, rows.times.days):
            continue
        # A list that was typed in at a few sittings shows nothing of the usual delay.
        if count_distinct(days) >= max(_FEWEST_SITTINGS, np.ptp(rows.times.days) / 10):
            said = Message(
                "reports.entered",
                "A case is taken to have been known from its {column, quoted}.",
                column=column,
            )
            log.say("periods", said)
            return column, days
    return None


def _ends_with_the_list(later: Ints, days: Ints) -> bool:
    """An appointment runs on past the last case, whereas an export cuts off the slowest reports."""
    delays = (later - days)[later >= days]
    usual = np.median(delays)
    is_fixed = np.count_nonzero(delays == usual) > _MOSTLY * len(delays)
    return bool(not is_fixed and np.count_nonzero(later > days.max() + usual) <= 1)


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
