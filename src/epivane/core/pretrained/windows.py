"""What the network sees of one target: each series' past beside its panel's, on log(1 + count).

Rows are the last axis of every window, so that each operation runs along all of them at once. What
the rows share, as the panel's course is at one origin, has one entry there and is worked out once.
"""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import (
    Floats,
    Ints,
    at_periods,
    blocks,
    carry_forward,
    mean_observed,
    or_else,
)
from epivane.core.periods import Calendar, Period
from epivane.core.pretrained.momentum import MOST_PLACES, laws

LENGTH = {Period.DAY: 224, Period.WEEK: 544, Period.MONTH: 224}
UNKNOWN = -1.0

_SHORTEST = 224


@dataclass(frozen=True)
class Windows:
    """A row for each forecast to be made, holding nothing later than its origin.

    Attributes:
        own: By (period, row), ending at the origin and padded with NaN.
        total, mean: Likewise, the log of the panel's total, and the mean of its logs.
        crowd: By (figure, row): the panel's size and total, and how its locations are moving.
        phase: How far through the year the origin is.
        laws: By (…, row), how moves have carried on in the panel.
        doubt: By (figure, row), the `doubt_figures`. The first is `UNKNOWN` without a nowcast.
    """

    period: Period
    is_rate: bool
    own: Floats
    total: Floats
    mean: Floats
    crowd: Floats
    phase: Floats
    laws: Floats
    doubt: Floats


@dataclass(frozen=True)
class History:
    """One target at every location, with what is known of the whole panel at some `origins`."""

    calendar: Calendar
    is_rate: bool
    counts: Floats
    origins: Ints
    total_and_mean: Floats
    crowd: Floats
    laws: Floats

    @classmethod
    def of(
        cls, counts: Floats, calendar: Calendar, origins: Ints, is_rate: bool = False
    ) -> "History":
        origins, period = np.unique(origins), calendar.period
        panel = _total_and_mean(counts)
        logs, mean = np.log1p(counts[:: -(-len(counts) // MOST_PLACES)], dtype="f"), panel[1]
        if period is Period.DAY:
            logs, mean = smoothed(logs.T, 7).T, smoothed(mean, 7)
        learned = np.moveaxis(laws(logs, mean, origins, period), 0, -1)
        return cls(
            calendar, is_rate, counts, origins, panel, _crowd(counts, origins, period), learned
        )

    def windows(self, rows: Ints, origins: Ints) -> Windows:
        origins = shared(origins)
        length = min(max(int(origins.max()) + 1, _SHORTEST), LENGTH[self.calendar.period])
        periods = origins + np.arange(1 - length, 1)[:, None]
        if len(origins) == 1:
            known = self.counts[rows, max(periods[0, 0], 0) : origins[0] + 1].T
            own = np.full((length, len(rows)), np.nan, np.float32)
            own[-len(known) :] = known
        else:
            own = at_periods(self.counts, rows, periods).astype(np.float32)
        total, mean = (at(channel[:, None], periods) for channel in self.total_and_mean)
        positions = self.origins.searchsorted(origins)
        return Windows(
            period=self.calendar.period,
            is_rate=self.is_rate,
            own=np.log1p(own, out=own),
            total=total,
            mean=mean,
            crowd=self.crowd[:, positions],
            phase=self.calendar.year_phase(origins).astype(np.float32),
            laws=self.laws[..., positions],
            doubt=np.array([UNKNOWN, 0, 0, 0, 0], np.float32)[:, None],
        )


def shared(values: Ints) -> Ints:
    """With one entry on the last axis, if all are the same."""
    return values[..., :1] if (values == values[..., :1]).all() else values


def at(values: Floats, periods: Ints) -> Floats:
    """From (period, row), each row's values at its own periods (…, row); NaN outside."""
    inside = (periods >= 0) & (periods < len(values))
    if periods.shape[-1] == 1:
        picked = values[(periods * inside)[..., 0]]
        picked[~inside[..., 0]] = np.nan
    else:
        picked = values.take(periods * inside * values.shape[1] + np.arange(values.shape[1]))
        picked[~inside] = np.nan
    return picked


def doubt_figures(doubt: Floats) -> Floats:
    """From a nowcast's doubt by (location, age): the last three periods', earlier ones', and all
    locations' of the last."""
    ages = or_else(np.pad(doubt, ((0, 0), (0, 8)))).T
    everywhere = np.full(len(doubt), ages[0].mean())
    return np.vstack([ages[:3], ages[3:8].mean(0), everywhere]).astype(np.float32)


def smoothed(logs: Floats, width: int) -> Floats:
    """The log of the mean count over the last few periods, which batched reports do not upset."""
    seen = ~np.isnan(logs)
    counts = np.fmax(np.exp(np.clip(logs, -40, 40)), 0)
    total, number = counts.copy(), seen.astype(np.uint8)
    for lag in range(1, width):
        total[lag:] += counts[:-lag]
        number[lag:] += seen[:-lag]
    with np.errstate(invalid="ignore"):
        total /= number
        return np.asarray(np.log(total, out=total))


def _total_and_mean(counts: Floats) -> Floats:
    """Chain-linked, so that a location that starts or stops reporting causes no jump."""
    sums = np.zeros((4, counts.shape[1]))
    is_silent = np.ones(counts.shape[1], dtype=bool)
    for block in blocks(*counts.shape):
        part = counts[block].astype(np.float32)
        now, before = part[:, 1:], carry_forward(part)[:, :-1]
        paired = ~np.isnan(now + before)
        now, before = np.fmax(now * paired, 0), np.fmax(before * paired, 0)
        for row, terms in enumerate([now, before, np.log1p(now) - np.log1p(before), paired]):
            sums[row, 1:] += terms.sum(0, dtype=np.float32)
        is_silent &= np.isnan(part).all(0)
    steps = [np.log1p(sums[0]) - np.log1p(sums[1]), sums[2] / np.maximum(sums[3], 1)]
    return np.where(is_silent, np.nan, np.cumsum(steps, axis=1)).astype(np.float32)


def _crowd(counts: Floats, origins: Ints, period: Period) -> Floats:
    earlier = origins - (7 if period is Period.DAY else 2)
    now = counts[:, origins]
    logs = np.log1p(now)
    growth = logs - np.log1p(np.where(earlier < 0, np.nan, counts[:, np.maximum(earlier, 0)]))
    spread = mean_observed(np.abs(growth - mean_observed(growth, axis=0)), axis=0)
    figures = [
        np.log1p((~np.isnan(now)).sum(0)) / 2,
        np.log1p(np.nansum(now, axis=0)) / 4,
        mean_observed(logs, axis=0) / 3,
        mean_observed(np.sign(growth), axis=0),
        2 * spread,
    ]
    return or_else(np.array(figures, np.float32))
