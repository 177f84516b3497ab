"""Farrington's method as improved by Noufaily and others (2013), for many series at once.

It follows `farringtonFlexible` in R's `surveillance`, down to how `glm` starts and stops, since
that decides the answer for a series with hardly any cases.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from epivane.core.arrays import Floats, Ints, blocks
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.work.workers import run_threads
from epivane.surveillance.methods.seasons import in_years
from epivane.surveillance.thresholds import Cells, Channel, Method, require_counts

YEARS, FEWEST_YEARS, ALPHA = 5, 3, 0.01
_OUTLYING = 2.58
_MOST_STEPS, _TOLERANCE, _SMALLEST = 25, 1e-8, np.finfo(float).eps


class _Year(NamedTuple):
    """In periods: its length, the window on each side, the seasons, and the latest left out."""

    length: int
    window: int
    seasons: int
    recent: int


_YEARS = {
    Period.DAY: _Year(364, 21, 10, 182),
    Period.WEEK: _Year(52, 3, 10, 26),
    Period.MONTH: _Year(12, 1, 4, 6),
}


class _Fit(NamedTuple):
    """`now` is the mean in the period judged, whose season comes first and whose time is 0."""

    now: Floats
    mean: Floats
    leverage: Floats
    dispersion: Floats


@dataclass(frozen=True)
class Farrington(Method):
    skipped: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        return "farrington"

    def skipping(self, years: tuple[int, ...]) -> Self:
        return replace(self, skipped=years)

    def applied_to(self, panel: Panel) -> Self:
        require_counts(panel, self.label)
        return self

    def channel(self, cells: Cells) -> Channel:
        from scipy.stats import nbinom

        mean, dispersion = self.expected(cells)
        excess = np.maximum(dispersion - 1, 1e-9)
        lower, upper = (nbinom.ppf(p, mean / excess, 1 / (1 + excess)) for p in (ALPHA, 1 - ALPHA))
        return Channel(lower, mean, upper)

    def expected(self, cells: Cells) -> tuple[Floats, Floats]:
        """The mean and the dispersion, by (row, period)."""
        mean, dispersion = np.full((2, *cells.shape), np.nan)
        year = _YEARS[cells.panel.calendar.period]

        def fill(column: int) -> None:
            period = int(cells.periods[column])
            periods, seasons = self._history(cells.panel, period, int(cells.known[column]))
            values = cells.at(periods)
            in_window = (~np.isnan(values[:, seasons == 0])).sum(1)
            # More than two whole windows must come from at least three years.
            able = np.flatnonzero(in_window > (FEWEST_YEARS - 1) * (2 * year.window + 1))
            # Double precision and more terms halve what fits in a block.
            for rows in (able[block] for block in blocks(len(able), 2 * len(periods))):
                found = _expected(values[rows], seasons, (periods - period) / year.length)
                mean[rows, column], dispersion[rows, column] = found

        label = Message("progress.assessing", "Assessing risk")
        run_threads(fill, range(len(cells.periods)), label)
        return mean, dispersion

    def describe(self, panel: Panel) -> Message:
        return ReaderMessage(
            "threshold.farrington",
            "Farrington's method as improved by Noufaily and others (2013): the 99th percentile "
            "around a trend and season fitted to the previous {years} years"
            "{skips, plural, =0 {} other { other than {skipped}}}, with past outbreaks weighted "
            "down. It needs reports from at least {fewest} of them.",
            years=YEARS,
            fewest=FEWEST_YEARS,
            skips=len(self.skipped),
            skipped=list(map(str, self.skipped)),
        )

    def _history(self, panel: Panel, period: int, known: int) -> tuple[Ints, Ints]:
        """The periods to fit, and the season of each. Season 0 is the window around this one."""
        year = _YEARS[panel.calendar.period]
        between = np.array_split(np.arange(year.length - 2 * year.window - 1), year.seasons - 1)
        lengths = [2 * year.window + 1, *map(len, between)]
        seasons = np.repeat(np.arange(year.seasons), lengths)
        first = period - (YEARS + len(self.skipped)) * year.length - year.window
        periods = np.arange(max(first, 0), min(period - year.recent, known + 1))
        periods = periods[~in_years(panel.calendar, periods, self.skipped)]
        periods = periods[-(YEARS * year.length + year.window - year.recent) :]
        return periods, seasons[(periods - first) % year.length]


def _expected(values: Floats, seasons: Ints, times: Floats) -> tuple[Floats, Floats]:
    """The mean and dispersion; without the trend where it would pass every count seen."""
    seen, counts = 1.0 - np.isnan(values), np.nan_to_num(values)
    mean, dispersion = _reweighted(counts, seen, seasons, times)
    if (wild := ~(mean <= counts.max(1))).any():
        mean[wild], dispersion[wild] = _reweighted(counts[wild], seen[wild], seasons, 0 * times)
    return mean, dispersion


def _reweighted(
    counts: Floats, seen: Floats, seasons: Ints, times: Floats
) -> tuple[Floats, Floats]:
    first = _quasi_poisson(counts, seen, seasons, times)
    anscombe = 1.5 * (np.cbrt(counts**2 / np.sqrt(first.mean)) - np.sqrt(first.mean))
    anscombe /= np.sqrt(first.dispersion[:, None] * np.maximum(1 - first.leverage, _SMALLEST))
    weights = seen / np.where(anscombe > _OUTLYING, anscombe**2, 1)
    weights *= (seen.sum(1) / weights.sum(1))[:, None]
    second = _quasi_poisson(counts, weights, seasons, times)
    return second.now, second.dispersion


def _quasi_poisson(counts: Floats, weights: Floats, seasons: Ints, times: Floats) -> _Fit:
    """A level for each season and one slope. A series drops out of the loop once it converges."""
    member = np.eye(seasons.max() + 1)[seasons]
    design = np.column_stack([member, times])
    freedom = np.maximum((weights > 0).sum(1) - (weights @ member > 0).sum(1) - times.any(), 1)
    fit = _Fit(*(np.empty(shape) for shape in (len(counts), *[counts.shape] * 2, len(counts))))
    rows, mean, before = np.arange(len(counts)), counts + 0.1, np.inf
    log_mean, weighted = np.log(mean), weights * counts
    saturated = (weighted * (np.log(np.maximum(counts, _SMALLEST)) - 1)).sum(1)
    for step in range(_MOST_STEPS):
        working = weights * mean
        response = working * (log_mean - 1) + weighted
        sizes = np.maximum(working @ member, 1e-300)
        centres, levels = working @ (member * times[:, None]) / sizes, response @ member / sizes
        spread = np.maximum(working @ times**2 - (sizes * centres**2).sum(1), 1e-300)
        slope = (response @ times - (sizes * centres * levels).sum(1)) / spread
        coefficients = np.column_stack([levels - slope[:, None] * centres, slope])
        log_mean = np.minimum(coefficients @ design.T, 50)
        mean = np.maximum(np.exp(log_mean), _SMALLEST)
        deviance = 2 * (saturated + (weights * mean - weighted * log_mean).sum(1))
        done = np.abs(deviance - before) < _TOLERANCE * (np.abs(deviance) + 0.1)
        done |= step == _MOST_STEPS - 1
        at, offsets = rows[done], times - centres[done][:, seasons]
        fit.now[at], fit.mean[at] = np.exp(np.clip(coefficients[done, 0], -36, 50)), mean[done]
        fit.leverage[at] = working[done] * (
            1 / sizes[done][:, seasons] + offsets**2 / spread[done, None]
        )
        pearson = (working[done] * (counts[at] / mean[done] - 1) ** 2).sum(1)
        fit.dispersion[at] = np.maximum(pearson / freedom[at], 1)
        if done.all():
            break
        state = (rows, weights, weighted, saturated, mean, log_mean, deviance)
        rows, weights, weighted, saturated, mean, log_mean, before = (x[~done] for x in state)
    return fit
