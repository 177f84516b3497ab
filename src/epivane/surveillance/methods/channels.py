"""Endemic channels: summaries of the same period in earlier years."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from epivane.core.arrays import Floats, Ints, mean_observed
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.surveillance.methods.seasons import earlier_years, numbered, same_periods
from epivane.surveillance.thresholds import (
    PER,
    Cells,
    Channel,
    Method,
    population,
    require_population,
)


def _unit(panel: Panel, rows: Ints, periods: Ints) -> Floats:
    """The value that makes a rate of 1. A target that is a rate already is left as it is."""
    counted = panel.is_count[rows].reshape(-1, *[1] * periods.ndim)
    return np.where(counted, population(panel, periods)[rows] / PER, 1)


def deviation(values: Floats) -> Floats:
    seen = (~np.isnan(values)).sum(-1)
    squares = np.nansum((values - mean_observed(values)[..., None]) ** 2, axis=-1)
    return np.asarray(np.sqrt(squares / np.maximum(seen - 1, 1)))


def mean_and_2sd(values: Floats) -> Channel:
    mean, spread = mean_observed(values), 2 * deviation(values)
    return Channel(np.maximum(mean - spread, 0), mean, mean + spread)


def mean_alone(values: Floats) -> Channel:
    return Channel.level(mean_observed(values))


def quartiles(values: Floats) -> Channel:
    """Interpolated as a spreadsheet's QUARTILE is; `np.nanquantile` would loop in Python."""
    ordered = np.sort(values)
    last = np.maximum((~np.isnan(values)).sum(-1, keepdims=True) - 1, 0)
    positions = last * np.array([0.25, 0.5, 0.75])
    below = np.take_along_axis(ordered, np.floor(positions).astype(int), -1)
    above = np.take_along_axis(ordered, np.ceil(positions).astype(int), -1)
    return Channel(*np.moveaxis(below + (above - below) * (positions % 1), -1, 0))


def geometric_limits(rates: Floats) -> Channel:
    from scipy.special import stdtrit

    logs = np.log1p(rates)
    seen = np.maximum((~np.isnan(logs)).sum(-1), 2)
    student = stdtrit(np.arange(rates.shape[-1] + 1), 0.975)[seen - 1]
    mean, spread = mean_observed(logs), student * deviation(logs) / np.sqrt(seen)
    return Channel(np.expm1(np.maximum(mean - spread, 0)), np.expm1(mean), np.expm1(mean + spread))


@dataclass(frozen=True)
class Endemic(Method):
    """A summary of the same period, and its `neighbours` on each side, in earlier years."""

    name: str
    summary: Callable[[Floats], Channel]
    years: int = 5
    fewest_years: int = 3
    neighbours: int = 0
    on_rates: bool = False
    skipped: tuple[int, ...] = ()
    least: ClassVar[int] = 5

    @property
    def label(self) -> str:
        return self.name

    def skipping(self, years: tuple[int, ...]) -> Self:
        return replace(self, skipped=years)

    def applied_to(self, panel: Panel) -> Self:
        if self.on_rates:
            require_population(panel)
        return self

    def channel(self, cells: Cells) -> Channel:
        panel, rows, periods = cells.panel, cells.rows, cells.periods
        same = same_periods(panel.calendar, periods, self.years, self.skipped)
        sources = same[..., None] + np.arange(-self.neighbours, self.neighbours + 1)
        values = np.where(sources <= cells.known[:, None, None], cells.at(sources), np.nan)
        unit: Floats | int = 1
        if self.on_rates:
            values, unit = values / _unit(panel, rows, sources), _unit(panel, rows, periods)
        enough = (~np.isnan(values[..., self.neighbours])).sum(-1) >= self.fewest_years
        found = self.summary(values.reshape(*values.shape[:2], -1))
        scale = np.where(enough, unit, np.nan)
        return Channel(found.lower * scale, found.centre * scale, found.threshold * scale)

    def describe(self, panel: Panel) -> Message:
        calendar = panel.calendar
        first, year = numbered(calendar, np.array([0, panel.n_periods]))[0].tolist()
        used = sorted(
            each for each in earlier_years(year, self.years, self.skipped) if each >= first
        )
        return ReaderMessage(
            "threshold.endemic",
            "{definition} It uses the previous {years} years"
            "{skips, plural, =0 {} other {, leaving out {skipped}}} (for {year, plain}, the data "
            "has {count, plural, =0 {none} other {{used}}}). It needs reports from at least "
            "{fewest} of them.",
            definition=_definition(self.name, calendar.period),
            years=self.years,
            skips=len(self.skipped),
            skipped=list(map(str, self.skipped)),
            year=year,
            count=len(used),
            used=list(map(str, used)),
            fewest=self.fewest_years,
        )


def _definition(name: str, period: Period) -> Message:
    same = ReaderMessage(
        "threshold.same_period",
        "{period, select, day {the same day} week {the same week} other {the same month}}",
        period=period,
    )
    return ReaderMessage(
        "threshold.channel",
        "{name, select, "
        "quartiles {The 75th percentile of {same} in earlier years.} "
        "csum {C-SUM: the mean of {same} and the one on each side, in earlier years.} "
        "csum_2sd {C-SUM: the mean plus 2 standard deviations of {same} and the one on each side, "
        "in earlier years.} "
        "bortman {Bortman's channel: the upper 95% limit of the geometric mean rate of {same} in "
        "earlier years.} "
        "other {The mean plus 2 standard deviations of {same} in earlier years.}}",
        name=name.replace("+", "_"),
        same=same,
    )


ENDEMIC = {
    method.name: method
    for method in (
        Endemic("mean+2sd", mean_and_2sd),
        Endemic("quartiles", quartiles),
        Endemic("csum", mean_alone, neighbours=1),
        Endemic("csum+2sd", mean_and_2sd, neighbours=1),
        Endemic("bortman", geometric_limits, years=7, fewest_years=5, on_rates=True),
    )
}
