"""The reports that alerts are judged on, and sudden silence among them.

Each period is judged by those before it alone.
"""

import numpy as np

from epivane.core.arrays import (
    Bools,
    Floats,
    earlier,
    previous_observed,
)
from epivane.core.nowcasting.estimation import estimated
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.places.totals import RECENT, totals_and_parts
from epivane.core.repairs import have_caught_up, late_zeros, without_cut_off
from epivane.surveillance.thresholds import QUIET, Cells

# Busy is to have had some cases in each of so many periods, and for this many to be missing now.
_SOME, _BUSY_FOR, _MISSED = 4, 6, 10
_FADED = np.array([1 / 6, 1 / 3])
_ENOUGH_FOR_SHARES, _LEAST_REPORTED = 50, 0.25
# In cases. It keeps the chance moves of a few small places from being passed on to large ones.
_STEADYING = 50
_YEARS = 5
# In spells that end an alert.
_STILL_NEWS = 3


def as_judged(panel: Panel) -> Panel:
    """With the nowcast in place, and a value that covers a gap cut to one period's share."""
    panel = without_cut_off(estimated(panel))
    if panel.accrues:
        before = earlier(previous_observed(panel.values), 1, -1)
        covered = np.where(before < 0, 1, np.arange(panel.n_periods) - before)
        panel = panel.with_values(panel.values / covered)
    return _like_for_like(_without_backlogs(panel))


def _without_backlogs(panel: Panel) -> Panel:
    """A report that makes up for a lone zero is half the period before's, in its totals too."""
    zeros = late_zeros(panel.values, panel.calendar.period, looks_ahead=False)
    kept = have_caught_up(panel.values, zeros) & panel.is_count[zeros[0]]
    if not kept.any():
        return panel
    totals = totals_and_parts(panel)
    kept &= ~np.isin(zeros[0], list(totals))
    rows, periods, values = zeros[0][kept], zeros[1][kept] + 1, panel.values.copy()
    backlogs = np.floor(values[rows, periods] / 2)
    values[rows, periods] -= backlogs
    for total, parts in totals.items():
        is_inside = np.isin(rows, parts)
        np.subtract.at(values[total], periods[is_inside], backlogs[is_inside])
    return panel.with_values(values)


def _like_for_like(panel: Panel) -> Panel:
    """Summed counts as if all their present parts had always reported.

    Otherwise a place that joins would be a rise, and one that is late a fall.
    """
    if not any(place.summed for place in panel.locations) or not np.isnan(panel.values).any():
        return panel
    values = panel.values.copy()
    for total, parts in totals_and_parts(panel, only_summed=True).items():
        if not panel.is_count[total]:
            continue
        own = panel.values[parts]
        is_missing = np.isnan(own)
        if panel.accrues:
            caught_up = np.flatnonzero((is_missing[:, :-1] & ~is_missing[:, 1:]).any(0)) + 1
            values[total, caught_up] = np.nansum(own[:, caught_up], 0)
        if np.nansum(own[:, -RECENT:]) >= _ENOUGH_FOR_SHARES:
            is_short = is_missing.any(0) & ~is_missing.all(0)
            _bridge_recent_gaps(own, panel.calendar.period)
            share = _share_reported(own)
            is_short &= share >= _LEAST_REPORTED
            values[total, is_short] = np.rint(np.nansum(own, 0)[is_short] / share[is_short])
    return panel.with_values(values)


def _bridge_recent_gaps(parts: Floats, period: Period) -> None:
    """In place: a late part goes on from its own last report, and moves as the others did."""
    for at in range(max(parts.shape[1] - RECENT, period.stride), parts.shape[1]):
        now, before = parts[:, at], parts[:, at - period.stride]
        if (is_late := np.isnan(now) & (before >= 0)).any():
            others = np.flatnonzero(now + before >= 0)
            usual = _seasonal_change(parts, at, period)
            # Without the one that stood out most, whose outbreak may be its own.
            others = others[np.argsort(np.abs(now - usual * before)[others])[:-1]]
            change = (now[others].sum() + usual * _STEADYING) / (before[others].sum() + _STEADYING)
            now[is_late] = before[is_late] * change


def _seasonal_change(parts: Floats, at: int, period: Period) -> float:
    """The median factor by which the parts together moved at this time of the last years."""
    then = at - np.rint(period.per_year * np.arange(1, _YEARS + 1)).astype(int)
    then = then[then >= period.stride]
    if period is Period.DAY or len(then) < 2:
        return 1
    now, before = parts[:, then], parts[:, then - period.stride]
    sums = [each.sum(0, where=now + before >= 0) + _STEADYING / 10 for each in (now, before)]
    return float(np.median(sums[0] / sums[1]))


def _share_reported(parts: Floats) -> Floats:
    """By period, the share of the recent cases that belongs to the parts that reported."""
    seen = ~np.isnan(parts)
    recent, lately = np.fmax(parts[:, -RECENT:], 0), seen[:, -RECENT:]
    level = np.ones(recent.shape[1])
    # A part that reported only near a peak is not as large as its mean.
    for _ in range(3):
        sizes = recent.sum(1) / (lately @ level + 1e-9)
        level = recent.sum(0) / (sizes @ lately + 1e-9)
    return np.asarray(sizes @ seen / sizes.sum())


def silent(cells: Cells) -> Bools:
    """By (row, period): zeros that stand for absent rows, in a place too busy to have had none."""
    panel, stride = cells.panel, cells.panel.calendar.period.stride
    found = np.zeros(cells.shape, dtype=bool)
    if not panel.absent_is_zero and panel.filled is None:
        return found
    rows = np.flatnonzero((cells.at(cells.periods) == 0).any(1))
    periods = np.arange(cells.periods[-1] + 1, dtype=np.int32)
    values = cells.only(rows).at(periods)
    is_absent = values == 0
    if panel.filled is not None:
        is_absent &= panel.filled[cells.rows[rows], : len(periods)]
    last = np.maximum.accumulate(np.where(is_absent | np.isnan(values), -1, periods), axis=1)
    last = last[:, np.maximum(cells.periods, 0)]
    at = np.nonzero((last < cells.periods) & (last >= _BUSY_FOR * stride - 1))
    before = values[at[0][:, None], last[at][:, None] - np.arange(_BUSY_FOR * stride)]
    sums = np.nansum(before.reshape(-1, _BUSY_FOR, stride), axis=-1)
    # An outbreak that has been dying down for some time was about to reach zero anyway.
    is_fading = (sums[:, :2] < sums.max(1, keepdims=True) * _FADED).all(1)
    fewest = sums.min(1) * ~is_fading
    missed = (cells.periods[at[1]] - last[at]) // stride * fewest
    found[rows[at[0]], at[1]] = (fewest >= _SOME) & (missed >= _MISSED)
    return found


def late_cases(cells: Cells, single: Bools) -> Bools:
    """By (row, period): a case of an earlier period came in, where one case is an alert."""
    panel, first = cells.panel, cells.periods[0]
    found = np.zeros(cells.shape, dtype=bool)
    if (revisions := panel.revisions) is None or not single.any():
        return found
    came_in = revisions.reaches[np.searchsorted(revisions.versions, revisions.replaced_on)]
    delay = came_in - revisions.period
    is_late = revisions.following(panel.values) >= np.nan_to_num(revisions.previous) + 1
    is_late &= (delay > 0) & (delay <= _STILL_NEWS * QUIET[panel.calendar.period])
    is_late &= (came_in >= first) & (came_in <= cells.periods[-1])
    if panel.doubt is not None:  # The last version is the nowcast.
        is_late &= revisions.replaced_on < revisions.versions[-1]
    is_late &= np.isin(revisions.series, cells.rows)
    rows = np.searchsorted(cells.rows, revisions.series[is_late])
    began, came_in = np.maximum(revisions.period[is_late] - first, 0), came_in[is_late] - first
    # A disease is new only up to its first case.
    counts = single[rows, came_in] | (single[rows, began] & ~(revisions.previous[is_late] > 0))
    found[rows[counts], came_in[counts]] = True
    return found
