"""From running totals to the count of each period."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, carry_forward, previous_observed
from epivane.core.messages.message import Message
from epivane.core.panel import Note, Panel
from epivane.core.periods import Calendar, Period
from epivane.reading.log import Log
from epivane.reading.panel.versions import transformed

_LARGE_TOTAL = 100


def differenced(panel: Panel, running: Bools, log: Log) -> Panel:
    """`running` says, by location and target, which series are running totals."""
    positions, step = np.flatnonzero(running.any(0)), len(panel.targets)
    rows = {at: np.flatnonzero(running[:, at]) * step + at for at in positions}
    message = Message(
        "cumulative.read",
        "{names, quoted}: running totals, which were differenced. A series' first total has no "
        "period of its own.",
        names=[panel.targets[at].name for at in positions],
        advice=Message("cumulative.keep", "To keep them as they are, add `cumulative=false`."),
    )
    log.say("cumulative", message)
    values, opening = panel.values.copy(), np.zeros(panel.n_series)
    opened_on = np.full(panel.n_series, "NaT", dtype="datetime64[D]")
    for at, own in rows.items():
        found = differences(panel.values[own], panel.calendar)
        values[own], opening[own] = found.values, found.opening
        series, periods = np.nonzero(found.opened)
        opened_on[own[series]] = panel.calendar.dates(periods)
        _describe(found, panel.targets[at].name, panel.calendar, log)

    def incident(totals: Floats) -> Floats:
        totals = totals.copy()
        for own in rows.values():
            totals[own] = differences(totals[own], panel.calendar).values
        return totals

    return replace(
        panel,
        values=values,
        revisions=panel.revisions and transformed(panel, incident)[1],
        opening=opening,
        opened_on=opened_on,
        accrues=bool(running.all()),
    )


def _describe(found: "Differences", target: str, calendar: Calendar, log: Log) -> None:
    if len(found.restarts):
        dates = [str(date) for date in calendar.dates(found.restarts)]
        message = Message(
            "cumulative.restarts", "The totals start again from zero on {dates, some}.", dates=dates
        )
        log.say("cumulative", message)
    if found.counts_from < found.values.shape[1]:
        message = Message(
            "cumulative.turns",
            "From {date, iso} the values go up and down, and were read as each period's own.",
            date=calendar.date(found.counts_from),
        )
        log.append(Note("cumulative", message, target=target, warning=True))
    if stopped := np.count_nonzero(found.stopped.any(1)):
        message = Message(
            "cumulative.stopped",
            "In {count, plural, one {# place} other {# places}} the total drops to zero, which was "
            "read as not reported.",
            count=stopped,
        )
        log.append(Note("cumulative", message, target=target))


@dataclass(frozen=True, eq=False)
class Differences:
    """`restarts` are the periods in which totals began again, and `stopped` the false zeros.

    `opened` marks each series' first total, if that is its `opening`. From `counts_from` on, the
    values were each period's own.
    """

    values: Floats
    opening: Floats
    opened: Bools
    restarts: Ints
    stopped: Bools
    counts_from: int


def differences(totals: Floats, calendar: Calendar) -> Differences:
    """The rise since each series' previous report. The first total is the opening, not a rise."""
    restarts = _restarts(totals, calendar)
    runs = np.cumsum(np.isin(np.arange(totals.shape[1]), restarts))
    stopped = np.hstack([_stopped(part) for part in np.split(totals, restarts, axis=1)])
    totals = np.where(stopped, np.nan, totals)
    previous = np.pad(previous_observed(totals)[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    before = np.take_along_axis(totals, np.maximum(previous, 0), 1)
    values = totals - np.where(runs[previous] == runs, before, 0)
    counts_from = _counts_from(totals, restarts)
    values[:, counts_from:] = totals[:, counts_from:]
    starts_afresh = np.isin(np.arange(totals.shape[1]), restarts)
    starts_afresh[0] = len(restarts) > 0 and new_years(calendar, 1)[0]
    is_first = (previous < 0) & ~np.isnan(totals)
    is_opening = is_first & (totals != 0) & ~starts_afresh
    values = np.where(is_opening, np.nan, np.where(is_first, totals, values))
    opening = np.where(is_opening, totals, 0).sum(1)
    return Differences(
        values, opening, is_opening, restarts[restarts < counts_from], stopped, counts_from
    )


@lru_cache(maxsize=8)
def new_years(calendar: Calendar, count: int) -> Bools:
    """Which of the first periods begin a year."""
    return np.asarray(np.diff(calendar.numbers(np.arange(-1, count))[0]) > 0)


def _restarts(totals: Floats, calendar: Calendar) -> Ints:
    """Where the sum over places collapses, and then neither stays at zero nor springs back."""
    reported = np.flatnonzero(~np.isnan(totals).all(0))
    now, held = totals[:, reported], carry_forward(totals[:, reported])
    both = ~np.isnan(now[:, 1:] + held[:, :-1])
    before, after = (np.where(both, part, 0).sum(0) for part in (held[:, :-1], now[:, 1:]))
    # A week at the turn of the year may count for the year of its number, its date or its middle.
    years = new_years(calendar, totals.shape[1]).cumsum()[reported]
    days = calendar.dates(reported) + np.array([[0], [3 * (calendar.period is Period.WEEK)]])
    turning = (np.diff(each) > 0 for each in (years, *days.astype("datetime64[Y]").astype(int)))
    new_year = max(turning, key=lambda turns: np.count_nonzero(turns & (after < 0.9 * before)))
    collapses = after < np.where(new_year, 0.9, 0.2) * before
    # A busy January may hide a restart in the sum, but not in every place.
    turns = np.flatnonzero(new_year)
    fallen = (now[:, turns + 1] < 0.9 * held[:, turns]).sum(0)
    is_common = fallen >= np.maximum((held[:, turns] > 0).sum(0) / 4, 2)
    restarts = []
    for step in sorted({*np.flatnonzero(collapses), *turns[is_common]}):
        later = after[step + 1 :]
        # After a new year's fall, only a zero may have been a lapse.
        soon = later[: 3 * (after[step] == 0)] if new_year[step] else later
        springs_back = (soon[soon > 0][:1] >= 0.9 * before[step]).any()
        resumes = 2 * (now[:, step + 1 :] > 0).any(1).sum() > (held[:, step] > 0).sum()
        if not springs_back and (new_year[step] or (resumes and len(later) > 2)):
            restarts.append(step)
    if new_year[restarts].any():  # Then they all do, though a busy January may hide it.
        restarts = sorted({*restarts, *np.flatnonzero(new_year)})
    return np.asarray(reported[restarts] + 1)


def _counts_from(totals: Floats, restarts: Ints) -> int:
    """What follows the last restart is no running total if it falls about as often as it rises."""
    steps = np.diff(totals[:, restarts[-1] :]) if len(restarts) else np.zeros(0)
    falls, rises = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    return int(restarts[-1]) if falls >= 4 and falls > rises / 2 else totals.shape[1]


def _stopped(totals: Floats) -> Bools:
    """A total that drops to zero from a height, for a while or with most others is a lapse."""
    record = np.fmax.accumulate(totals, axis=1)
    dropped = (totals == 0) & (record > 0)
    together = (dropped.sum(0) >= 3) & (2 * dropped.sum(0) > (record > 0).sum(0))
    springs_back = carry_forward(np.where(dropped, np.nan, totals)[:, ::-1])[:, ::-1] >= record
    return np.asarray(
        dropped & ((record >= _LARGE_TOTAL) | together | (springs_back & (record > 4)))
    )
