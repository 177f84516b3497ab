"""Whether what has been reported is unusual, period by period."""

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, Ints, earlier
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.work.workers import run_threads
from epivane.surveillance.reports import as_judged
from epivane.surveillance.rules import Judged, Rule
from epivane.surveillance.thresholds import RUN, Cells

# The evidence, as a normal score, that raises an alarm; and that which shows an outbreak.
_ALARM = {Period.DAY: 2.4, Period.WEEK: 2.04, Period.MONTH: 2.17}
_OUTBREAK = {Period.DAY: 3.4, Period.WEEK: 3.0, Period.MONTH: 3.0}
FEWEST_EXTRA = 5
"""The cases above the usual, over a few periods, below which nothing is called an outbreak."""

# So many periods in a row this share of the way to the default threshold are as rare.
_NEAR, _NEAR_FOR = 0.7, {Period.DAY: 4, Period.WEEK: 2, Period.MONTH: 2}
_LATELY = {Period.DAY: 7, Period.WEEK: 3, Period.MONTH: 2}


def alarms(values: Floats, judged: Judged, period: Period) -> Bools:
    """A value above its threshold, or the latest few together too high."""
    is_rise = (judged.evidence > _ALARM[period]) & (values >= judged.least[:, None])
    return np.asarray((values > judged.channel.threshold) | is_rise)


def outbreaks(values: Floats, judged: Judged, period: Period, counted: Bools) -> Bools:
    """The alarms that chance hardly ever gives, by row and consecutive period."""
    threshold, usual = judged.channel.threshold, judged.channel.usual
    above = values > threshold
    near = values > judged.channel.between(_NEAR)
    has_stayed = _in_a_row(above, RUN[period]) | (
        _in_a_row(near, _NEAR_FOR[period]) & ~np.isnan(judged.evidence)
    )
    is_far = above & (values - threshold > threshold - usual) & (threshold > usual)
    is_rise = (judged.evidence > _OUTBREAK[period]) & (values >= judged.least[:, None])
    extra = np.nan_to_num(values - usual)
    lately = sum(earlier(extra, lag, 0) for lag in range(_LATELY[period]))
    is_large = (lately >= FEWEST_EXTRA) | ~counted[:, None]
    is_certain = above & (judged.single | judged.is_decisive[:, None])
    return np.asarray(is_certain | ((has_stayed | is_far | is_rise) & is_large))


def _in_a_row(marked: Bools, count: int) -> Bools:
    return np.asarray(np.all([earlier(marked, lag) for lag in range(count)], axis=0))


def detections(panel: Panel, rule: Rule, count: int) -> pl.DataFrame:
    """A row for each series and each of the latest periods.

    Data with versions is taken back to each date, and its nowcast of then is the `estimate`.
    """
    periods = np.arange(max(panel.n_periods - count, 0), panel.n_periods)
    if panel.revisions is None:
        table = _judged(panel, rule, periods)
        return table if panel.accrues else table.drop("estimate")

    def judged_then(period: int) -> pl.DataFrame:
        return _judged(panel.until(period), rule, np.array([period]))

    label = Message("progress.detecting", "Judging past periods")
    tables = run_threads(judged_then, periods.tolist(), label)
    by_series = np.arange(len(periods) * panel.n_series).reshape(len(periods), -1).T.ravel()
    return pl.concat(tables)[by_series]


def _judged(panel: Panel, rule: Rule, periods: Ints) -> pl.DataFrame:
    cells = Cells.of(as_judged(panel), periods)
    values, judged = cells.at(periods), rule.judge(cells)
    table = pl.DataFrame(
        {
            **panel.key_columns(np.repeat(cells.rows, len(periods))),
            "date": np.tile(panel.calendar.dates(periods), panel.n_series),
            "observed": panel.values[:, periods].ravel(),
            "expected": judged.channel.centre.ravel(),
            "threshold": judged.channel.threshold.ravel(),
            "alarm": alarms(values, judged, panel.calendar.period).ravel(),
            "estimate": values.ravel(),
        }
    )
    return table.fill_nan(None)
