"""Reports that have fallen too suddenly to be complete. Each is judged by those before it alone."""

from functools import reduce

import numpy as np

from epivane.core.arrays import (
    THREAD_CELLS,
    Bools,
    Floats,
    Ints,
    at_periods,
    blocks,
    carry_forward,
    earlier,
    mean_observed,
    reports_at,
)
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.work.workers import run_threads

# Shares of the level that was to be expected, from which a report is doubted and stays so.
_FALL = {Period.DAY: 0.6, Period.WEEK: 0.7, Period.MONTH: 0.55}
STILL_DOWN = 0.75
# No epidemic falls to this share in one period. After a lesser fall, a further one bears it out.
COLLAPSE, _FURTHER = 1 / 3, 0.7
MOST_DOUBTED, FEWEST_DUE = 3, 10
CHANCE_INCOMPLETE = 0.7
"""Of a report that is doubted. Otherwise the fall is real."""

# A season can halve a count from one month to the next.
_BEYOND_NOISE = {Period.DAY: 2.3, Period.WEEK: 2.3, Period.MONTH: 3.2}
_NOISE_FROM = 10
_FEWEST_PLACES = 3
_LEVEL, _LEVEL_FOR = 0.2, 6


def doubted(panel: Panel, rows: Ints, periods: Ints) -> Bools:
    """By row and consecutive period: a fall too sudden to be real, in one place or across all."""
    period, counted = panel.calendar.period, panel.is_count
    lead = (_NOISE_FROM + MOST_DOUBTED + 2) * period.stride
    periods = np.arange(periods[0] - lead, periods[-1] + 1)
    together = _since_common_fall(panel, periods)
    found = np.empty((len(rows), len(periods)), dtype=bool)

    def judge(block: slice) -> None:
        values = reports_at(panel.values, rows[block], periods)
        found[block] = _since_fall(values, counted[rows[block]], panel) > 0
        for age in np.unique(together[together > 0]).tolist():
            is_down = values < STILL_DOWN * earlier(values, age * period.stride)
            found[block] |= is_down & (together == age)[rows[block] % len(together)]

    label = Message("progress.assessing", "Assessing risk")
    run_threads(judge, list(blocks(*found.shape, THREAD_CELLS)), label)
    return found[:, lead:]


def _since_common_fall(panel: Panel, periods: Ints) -> Ints:
    """By target, for the sum of all places."""
    if len(panel.locations) < _FEWEST_PLACES:
        return np.zeros((len(panel.targets), len(periods)), dtype=np.int8)
    first = max(periods[0], 0)
    recent = panel.cube[..., first : periods[-1] + 1]
    parts = blocks(len(recent), recent[0].size)
    totals = np.sum([np.fmax(carry_forward(recent[part]), 0).sum(0) for part in parts], axis=0)
    totals = np.pad(totals, ((0, 0), (first - periods[0], 0)), constant_values=np.nan)
    return _since_fall(totals, panel.is_count[: len(totals)], panel)


def _was_level(logs: Floats, stride: int) -> Bools:
    """Before the last three periods. Without a nowcast, late reports slide from a plateau."""
    span = [earlier(logs, lag * stride) for lag in range(3, 3 + _LEVEL_FOR)]
    return np.asarray(reduce(np.maximum, span) - reduce(np.minimum, span) < _LEVEL)


def _since_fall(values: Floats, counted: Bools, panel: Panel) -> Ints:
    """1 in the period of a sudden fall, 2 in the next if it is still down, and so on; else 0."""
    period = panel.calendar.period
    values, stride = values.astype(np.float32), period.stride
    unit = np.where(counted, 0.5, 1e-3 * np.nan_to_num(values).mean(1) + 1e-12)[:, None]
    logs = np.log(values + unit.astype(np.float32))
    last, before, third = (earlier(logs, lag * stride) for lag in (1, 2, 3))
    # One high period does not set the level, and a decline is expected to go on.
    due = np.fmin(last, before + np.clip(np.nan_to_num(before - third), 0, 0.7))
    is_nowcast = panel.doubt is not None
    due += np.fmin(last - before, 0) * (is_nowcast or ~_was_level(logs, stride))
    is_fall = (logs - due < np.log(_FALL[period])) & ~np.isnan(last + before)
    is_fall &= (due >= np.log(FEWEST_DUE)) | ~counted[:, None]
    rows, columns = np.nonzero(is_fall)
    past = at_periods(
        logs, rows[:, None], columns[:, None] - stride * np.arange(1, _NOISE_FROM + 3)
    )
    counting = counted[rows, None] * np.exp(-past[:, 1:-1])
    noise = np.fmax(mean_observed(np.diff(past, 2) ** 2 / 6 - counting), 0)
    noise = 2 * (noise + counted[rows] * np.exp(-due[is_fall]) / _FALL[period])
    is_fall[rows, columns] = (due - logs)[is_fall] > _BEYOND_NOISE[period] * np.sqrt(noise)
    age, limit = is_fall.astype(np.int8), np.where(is_fall, due + np.log(STILL_DOWN), np.nan)
    has_collapsed, falls_further = logs - due < np.log(COLLAPSE), logs - last < np.log(_FURTHER)
    for later in range(2, MOST_DOUBTED + 1):
        limit = earlier(limit, stride)
        has_collapsed = earlier(has_collapsed, stride)
        limit[~(logs < limit) | (falls_further & ~has_collapsed)] = np.nan
        age[~np.isnan(limit)] = later
    return np.asarray(age)
