"""Reports that cannot be taken at their word: those that are incomplete, and sudden silence.

Each period is judged by those before it alone.
"""

import numpy as np

from epivane.core.arrays import (
    Bools,
    Floats,
    Ints,
    at_periods,
    carry_forward,
    mean_observed,
    previous_observed,
)
from epivane.core.nowcasting.estimation import estimated
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.surveillance.thresholds import Cells, earlier

# Shares of the level that was to be expected, from which a report is doubted and stays so.
_FALL = {Period.DAY: 0.6, Period.WEEK: 0.7, Period.MONTH: 0.55}
_STILL_DOWN = 0.75
# No epidemic falls to this share in one period. After a lesser fall, a further one bears it out.
_COLLAPSE, _FURTHER = 1 / 3, 0.7
_MOST_DOUBTED, _FEWEST_DUE = 3, 10
# A season can halve a count from one month to the next.
_BEYOND_NOISE = {Period.DAY: 2.3, Period.WEEK: 2.3, Period.MONTH: 3.2}
_NOISE_FROM = 10
_FEWEST_PLACES = 3
# Busy is to have had some cases in each of so many periods, and for this many to be missing now.
_SOME, _BUSY_FOR, _MISSED = 4, 6, 10


def as_judged(panel: Panel) -> Panel:
    """With the nowcast in place, and a value that covers a gap cut to one period's share."""
    panel = estimated(panel)
    if not panel.accrues:
        return panel
    before = earlier(previous_observed(panel.values), 1, -1)
    covered = np.where(before < 0, 1, np.arange(panel.n_periods) - before)
    return panel.with_values(panel.values / covered)


def doubted(cells: Cells) -> Bools:
    """By (row, period): a fall too sudden to be real, in the place or across all places."""
    panel, stride = cells.panel, cells.panel.calendar.period.stride
    lead = (_NOISE_FROM + _MOST_DOUBTED + 2) * stride
    periods = np.arange(cells.periods[0] - lead, cells.periods[-1] + 1)
    values, counted = cells.at(periods), panel.is_count[cells.rows]
    alone = _since_fall(values, counted, panel.calendar.period)
    found = alone > 0
    if len(panel.locations) >= _FEWEST_PLACES:
        first = max(periods[0], 0)
        recent = panel.cube[..., first : periods[-1] + 1]
        totals = np.nansum(np.maximum(carry_forward(recent), 0), axis=0)
        totals = np.pad(totals, ((0, 0), (first - periods[0], 0)), constant_values=np.nan)
        together = _since_fall(totals, panel.is_count[: len(totals)], panel.calendar.period)
        for age in np.unique(together[together > 0]).tolist():
            is_down = values < _STILL_DOWN * earlier(values, age * stride)
            found |= is_down & (together == age)[cells.rows % len(totals)]
    return np.asarray(found[:, lead:])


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
    fewest = np.nansum(before.reshape(-1, _BUSY_FOR, stride), axis=-1).min(1)
    missed = (cells.periods[at[1]] - last[at]) // stride * fewest
    found[rows[at[0]], at[1]] = (fewest >= _SOME) & (missed >= _MISSED)
    return found


def _since_fall(values: Floats, counted: Bools, period: Period) -> Ints:
    """1 in the period of a sudden fall, 2 in the next if it is still down, and so on; else 0."""
    values, stride = values.astype(np.float32), period.stride
    unit = np.where(counted, 0.5, 1e-3 * np.nan_to_num(values).mean(1) + 1e-12)[:, None]
    logs = np.log(values + unit.astype(np.float32))
    last, before, third = (earlier(logs, lag * stride) for lag in (1, 2, 3))
    # One high period does not set the level, and a decline is expected to go on.
    due = np.fmin(last, before + np.clip(np.nan_to_num(before - third), 0, 0.7))
    due += np.fmin(last - before, 0)
    is_fall = (logs - due < np.log(_FALL[period])) & ~np.isnan(last + before)
    is_fall &= (due >= np.log(_FEWEST_DUE)) | ~counted[:, None]
    rows, columns = np.nonzero(is_fall)
    past = at_periods(
        logs, rows[:, None], columns[:, None] - stride * np.arange(1, _NOISE_FROM + 3)
    )
    counting = counted[rows, None] * np.exp(-past[:, 1:-1])
    noise = np.fmax(mean_observed(np.diff(past, 2) ** 2 / 6 - counting), 0)
    noise = 2 * (noise + counted[rows] * np.exp(-due[is_fall]) / _FALL[period])
    is_fall[rows, columns] = (due - logs)[is_fall] > _BEYOND_NOISE[period] * np.sqrt(noise)
    age, limit = is_fall.astype(np.int8), np.where(is_fall, due + np.log(_STILL_DOWN), np.nan)
    has_collapsed, falls_further = logs - due < np.log(_COLLAPSE), logs - last < np.log(_FURTHER)
    for later in range(2, _MOST_DOUBTED + 1):
        limit = earlier(limit, stride)
        has_collapsed = earlier(has_collapsed, stride)
        limit[~(logs < limit) | (falls_further & ~has_collapsed)] = np.nan
        age[~np.isnan(limit)] = later
    return np.asarray(age)
