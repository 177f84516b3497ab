"""Statuses. An alert begins with an outbreak and lasts until a quiet spell, both found in the data.

So a status is the same from week to week whether or not last week's run is at hand.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epivane.core import falls
from epivane.core.arrays import (
    THREAD_CELLS,
    Bools,
    Floats,
    Ints,
    blocks,
    earlier,
    previous_observed,
)
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.work.workers import run_threads
from epivane.surveillance import reports
from epivane.surveillance.detection import alarms, outbreaks
from epivane.surveillance.rules import Judged, Rule
from epivane.surveillance.thresholds import QUIET, Cells

ALERT, WATCH, LOW = "alert", "watch", "low"
NO_HISTORY, NO_THRESHOLD, SILENT = "insufficient history", "no threshold", "not reported"
STATUSES = (ALERT, WATCH, LOW, NO_HISTORY, NO_THRESHOLD, SILENT)

SINGLE_CASE, UNDER_WAY, LIKELY, NOT_OVER = "single case", "under way", "likely", "not yet over"
ABOVE, UNUSUAL_RISE, POSSIBLE = "above threshold", "unusual rise", "possible"
FELL_SILENT, LONG_SILENT, CORRECTED = "silent", "long silent", "report corrected"

# Locations lag, so one missing report is not yet silence.
SILENT_AFTER = {Period.DAY: 7, Period.WEEK: 2, Period.MONTH: 2}
# A calm report is within this share of the way from the usual to the threshold.
_CALM = 1 / 3
_RISE = 1.1
# So few take less time to follow back all together, and then meet the same fits at each origin.
_FEW_SERIES = 40
NEVER = np.iinfo(np.int32).min


@dataclass(frozen=True)
class Standing:
    """What the reports alone say of each series, by (series, origin).

    Attributes:
        latest: The period of the report that is judged; `NEVER` if the series is silent.
        began: The first period of the outbreak that is not yet over, or `NEVER`.
        cleared: The latest period in which any alert would have ended, or `NEVER`.
        single: Whether one case was enough for that outbreak's latest alarm.
        run: The periods in a row, up to the origin, that are above their threshold.
        threshold_ahead: By (series, origin, horizon), as known at the origin.
    """

    latest: Ints
    value: Floats
    expected: Floats
    threshold: Floats
    doubted: Bools
    alarm: Bools
    single: Bools
    run: Ints
    began: Ints
    cleared: Ints
    is_decisive: Bools
    uses_history: Bools
    expected_ahead: Floats
    threshold_ahead: Floats

    def at(self, position: int) -> "Standing":
        """By series, at one of the origins."""
        return Standing(*(getattr(self, each.name)[:, position] for each in fields(self)))

    def only(self, rows: slice | Ints) -> "Standing":
        return Standing(*(getattr(self, each.name)[rows] for each in fields(self)))


def standing(panel: Panel, rule: Rule, origins: Ints, horizon: int) -> Standing:
    """Most series have just been quiet, so only the others are followed back, for up to a year."""
    period, end = panel.calendar.period, int(origins[-1]) + 1
    year_ago = max(int(origins[0]) - round(period.per_year), 0)

    def stage_before(first: int) -> Ints:
        if len(origins) > 1 or panel.n_series <= _FEW_SERIES:
            return np.arange(year_ago, first)
        return np.arange(
            max(rule.fitted_since(panel, first - 3 * QUIET[period] - 1), year_ago), first
        )

    past = Cells.of(panel, stage_before(end))
    ahead = (origins[:, None] + np.arange(1, horizon + 1)).ravel()
    periods, known = np.append(past.periods, ahead), np.append(past.known, origins.repeat(horizon))
    judged = rule.judge(Cells(panel, past.rows, periods, known))
    found = _standing(past, judged, origins, horizon)
    while len(before := stage_before(past.periods[0])):
        if not len(at := np.flatnonzero(found.cleared[past.rows, 0] == NEVER)):
            break
        past = Cells.of(panel, np.arange(before[0], end), past.rows[at])
        judged = rule.judge(Cells.of(panel, before, past.rows)).followed_by(judged.only(at))
        longer = _standing(past, judged, origins, horizon)
        for name in ("began", "cleared", "single"):
            getattr(found, name)[past.rows] = getattr(longer, name)
    return found


def _standing(past: Cells, both: Judged, origins: Ints, horizon: int) -> Standing:
    """`both` is of the past periods and then of each origin's horizon."""
    doubted = falls.doubted(past.panel, past.rows, past.periods)

    def of_block(rows: slice) -> list[Any]:
        found = _of_block(past.only(rows), both.only(rows), doubted[rows], origins, horizon)
        return list(vars(found).values())

    label = Message("progress.assessing", "Assessing risk")
    parts = run_threads(of_block, list(blocks(*past.shape, THREAD_CELLS)), label)
    return Standing(*map(np.concatenate, zip(*parts, strict=True)))


def _of_block(past: Cells, both: Judged, doubted: Bools, origins: Ints, horizon: int) -> Standing:
    panel, rows, first = past.panel, past.rows, past.periods[0]
    period, judged = panel.calendar.period, both.until(len(past.periods))
    fell_silent = reports.silent(past)
    values = np.where(fell_silent, np.nan, past.at(past.periods))
    alarm, above = alarms(values, judged, period), values > judged.channel.threshold
    late = reports.late_cases(past, judged.single)
    outbreak = outbreaks(values, judged, period, panel.is_count[rows]) | late
    alarm |= outbreak
    # An incomplete report can show that an outbreak goes on, but not that it is over.
    trusted = np.where(doubted & ~alarm, np.nan, values)
    clear = _is_clear(trusted, alarm, judged, period)

    clear[:, : (2 * QUIET[period] - 1) * (first > 0)] = False
    now, steps = origins - first, np.arange(len(past.periods))
    cleared, last_outbreak = _latest(clear)[:, now], _latest(outbreak)[:, now]
    next_outbreak = len(steps) - 1 - _latest(outbreak[:, ::-1])[:, ::-1]
    began = np.take_along_axis(next_outbreak, np.minimum(cleared + 1, len(steps) - 1), 1)
    latest = previous_observed(values)[:, now]
    is_silent = (latest < 0) | (now - latest >= SILENT_AFTER[period]) | fell_silent[:, now]

    def then(by_period: Floats | Bools | Ints, otherwise: float) -> Any:
        return np.where(is_silent, otherwise, np.take_along_axis(by_period, latest, 1))

    shape = (len(rows), len(origins), horizon)
    return Standing(
        latest=np.where(is_silent, NEVER, first + latest),
        value=then(values, np.nan),
        expected=then(judged.channel.centre, np.nan),
        threshold=then(judged.channel.threshold, np.nan),
        doubted=then(doubted, False),
        alarm=then(alarm, False),
        single=np.take_along_axis(judged.single | late, last_outbreak, 1),
        run=np.where(latest == now, (steps - _latest(~above))[:, now], 0),
        began=np.where(last_outbreak > cleared, first + began, NEVER),
        cleared=np.where(cleared < 0, NEVER, first + cleared),
        is_decisive=np.broadcast_to(judged.is_decisive[:, None], latest.shape),
        uses_history=np.broadcast_to(judged.uses_history[:, None], latest.shape),
        expected_ahead=both.channel.centre[:, len(steps) :].reshape(shape),
        threshold_ahead=both.channel.threshold[:, len(steps) :].reshape(shape),
    )


def _is_clear(values: Floats, alarm: Bools, judged: Judged, period: Period) -> Bools:
    """Whether enough reports in a row have been quiet, and are not rising."""
    channel, quiet = judged.channel, QUIET[period]
    reports_so_far = (~np.isnan(values + channel.threshold)).cumsum(1)

    def since(marked: Bools) -> Ints:
        return np.asarray(reports_so_far - np.maximum.accumulate(reports_so_far * marked, axis=1))

    # Only the default's range is sure enough to ask for more than its threshold, and not by day.
    is_raised = (values > np.maximum(channel.between(_CALM), 1)) & ~np.isnan(judged.evidence)
    below_for = since(alarm)
    calm_for = below_for if period is Period.DAY else since(alarm | is_raised)
    is_rising = np.zeros(values.shape, dtype=bool)
    # The longer comparison sees through a holiday's dip.
    for length in (quiet // 2, quiet):
        later = _moving_mean(values, length)
        is_rising |= later > _RISE * earlier(later, length)
    # A rise that is only the season's own holds an alert for as long again, but not until its peak.
    is_rising &= (later > channel.usual) | (below_for < 2 * quiet)
    is_quiet = (calm_for >= quiet) | (below_for >= 3 * quiet)
    return np.asarray(is_quiet & ~is_rising & ~np.isnan(values))


def _moving_mean(values: Floats, length: int) -> Floats:
    totals, counts = np.nancumsum(values, axis=1), (~np.isnan(values)).cumsum(1)
    with np.errstate(invalid="ignore"):
        return np.asarray(
            (totals - earlier(totals, length, 0)) / (counts - earlier(counts, length, 0))
        )


def _latest(marked: Bools) -> Ints:
    """For each period, the position of the latest marked one at or before it; -1 if none."""
    return np.maximum.accumulate(np.where(marked, np.arange(marked.shape[1]), -1), axis=1)


def classified(
    now: Standing, chance: Floats, rule: Rule, held: Bools | bool = False
) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """Each series' status and reason, given its chance of an outbreak within the horizon.

    `held` marks the alerts of an earlier run that have not yet ended.
    """
    is_open, above = now.began != NEVER, now.value > now.threshold
    has_threshold = ~np.isnan(now.threshold_ahead).any(1)
    # A first outbreak can outgrow the rule of one case before there is history for a threshold.
    goes_on = now.alarm | (np.isnan(now.threshold) & (now.value > 0))
    tests = [
        (SILENT, FELL_SILENT, now.latest == NEVER),
        (ALERT, SINGLE_CASE, is_open & now.single & now.alarm),
        (ALERT, UNDER_WAY, (is_open | held) & goes_on),
        (ALERT, LIKELY, chance >= rule.alert_at),
        (ALERT, NOT_OVER, is_open | held),
        (WATCH, ABOVE, above),
        (WATCH, UNUSUAL_RISE, now.alarm),
        (WATCH, POSSIBLE, chance >= rule.watch_at),
        (LOW, None, has_threshold),
        (NO_HISTORY, None, now.uses_history),
        (NO_THRESHOLD, None, np.ones_like(above)),
    ]
    statuses, reasons, passed = zip(*tests, strict=True)
    first = np.argmax(passed, axis=0)
    return np.array(statuses, object)[first], np.array(reasons, object)[first]
