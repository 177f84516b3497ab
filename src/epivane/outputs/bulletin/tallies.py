"""Sums of reports: the year to date, the same span last year, and the seasons so far."""

import datetime as dt
from dataclasses import dataclass
from functools import cache

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, at_periods, mean_observed, previous_observed
from epivane.core.panel import Panel
from epivane.core.periods import Calendar, Period
from epivane.surveillance.thresholds import PER

# An earlier span with more gaps than this is not set beside the present one.
_LEAST_REPORTED = 0.8
_LEAST_YEARS_FOR_A_SEASON = 3


def year_to_date(panel: Panel) -> dict[str, Floats]:
    """By series: `to_date`, `last_year`, and for the cases of a disease its deaths and fatality.

    `incidence_to_date` is per 100,000 people. Rates have none of these.
    """
    years, numbers = panel.calendar.numbers(np.arange(panel.n_periods))
    this = panel.values[:, years == years[-1]]
    # Last year's span ends where this year's reports do, and has their gaps.
    reach = numbers[years == years[-1]][previous_observed(this)[:, -1]]
    before = years == years[-1] - 1
    is_gap = np.zeros((panel.n_series, numbers.max() + 1), dtype=bool)
    is_gap[:, numbers[years == years[-1]]] = np.isnan(this)
    is_compared = (numbers[before] <= reach[:, None]) & ~is_gap[:, numbers[before]]
    last = np.where(is_compared, panel.values[:, before], np.nan)
    to_date = np.where(panel.is_count, _sum(this), np.nan)
    is_like = (~np.isnan(last)).sum(1) >= _LEAST_REPORTED * reach
    covered = (numbers[before] <= numbers[-1]).sum()
    starts_in_time = covered >= numbers[-1] - (numbers[-1] in (53, 366))
    deaths = _deaths_of(panel, to_date)
    return {
        "to_date": to_date,
        "last_year": np.where(panel.is_count & is_like & starts_in_time, _sum(last), np.nan),
        "incidence_to_date": incidence(panel, to_date),
        "deaths_to_date": deaths,
        # More deaths than cases is a fault of the data, and no ratio.
        "fatality": deaths / np.where((to_date > 0) & (deaths <= to_date), to_date, np.nan),
    }


def last_weeks(panel: Panel) -> dict[str, Floats]:
    """By series, the sums of the last seven days and of the seven before; for daily counts only."""
    days = at_periods(
        panel.values, np.arange(panel.n_series)[:, None], panel.n_periods + np.arange(-14, 0)
    )
    wanted = panel.is_count & (panel.calendar.period is Period.DAY and panel.n_periods >= 14)
    return {
        "week": np.where(wanted, _sum(days[:, 7:]), np.nan),
        "week_before": np.where(wanted, _sum(days[:, :7]), np.nan),
    }


@cache
def late_start(calendar: Calendar, periods: int) -> dt.date | None:
    """The data's first day, if that leaves out the start of the present year."""
    years, numbers = calendar.numbers([0, periods - 1])
    return calendar.bounds(0)[0] if years[0] == years[1] and numbers[0] > 1 else None


def incidence(panel: Panel, counts: Floats, among: Bools | None = None) -> Floats:
    """Per 100,000 people, by series. A summed total counts only the people `among` its parts."""
    if panel.population is None:
        return np.full(panel.n_series, np.nan)
    by_place = np.repeat(panel.population[:, -1:], len(panel.targets), axis=1)
    if among is not None:
        counted, tree = np.where(among.reshape(by_place.shape), by_place, 0), panel.tree
        # The deepest first, since a nation's people are those counted in its provinces.
        for place in sorted(
            filter(lambda each: each.summed, panel.locations), key=lambda each: -tree.depth(each.id)
        ):
            if parts := tree.outermost_within(place.id):
                counted[tree.rows[place.id]] = by_place[tree.rows[place.id]] = counted[parts].sum(0)
    people = by_place.ravel()
    return np.asarray(PER * counts / np.where(panel.is_count & (people > 0), people, np.nan))


def _deaths_of(panel: Panel, values: Floats) -> Floats:
    """For each series of cases, the value of the series that counts their deaths."""
    by_place = values.reshape(len(panel.locations), -1)
    deaths = np.full(by_place.shape, np.nan)
    positions = {target.name: at for at, target in enumerate(panel.targets)}
    for at, target in enumerate(panel.targets):
        if target.deaths_among in positions:
            deaths[:, positions[target.deaths_among]] = by_place[:, at]
    return deaths.ravel()


@dataclass(frozen=True)
class Seasons:
    """The years of one series, each from its quiet month. The last is the present one.

    `starts` are periods, and `so_far` each season's sum up to the present one's age.
    """

    month: int
    years: Ints
    starts: Ints
    so_far: Floats

    @property
    def higher(self) -> int:
        return int((self.so_far[:-1] > self.so_far[-1]).sum())

    def name(self, season: int) -> str:
        """Such as 2023, or 2023–24 if it runs across the New Year."""
        year = self.years[season]
        return str(year) if self.month == 1 else f"{year}–{(year + 1) % 100:02}"

    @classmethod
    def of(cls, values: Floats, calendar: Calendar) -> "Seasons | None":
        """None unless there is an earlier season to compare with."""
        periods = np.arange(-1, len(values))
        months = calendar.starts(periods).astype("datetime64[M]").astype(int)
        month = _quiet_month(values, months[1:] % 12, calendar)
        years = calendar.numbers(periods)[0] if month == 1 else (months - month + 1) // 12 + 1970
        starts = np.flatnonzero(np.diff(years))
        if len(starts) < 2:
            return None
        spans = values[starts[:, None] + np.arange(len(values) - starts[-1])]
        known = (~np.isnan(spans)).mean(1) >= _LEAST_REPORTED
        if not known[-1] or known.sum() < 2:
            return None
        return cls(month, years[1:][starts[known]], starts[known], _sum(spans[known]))


def _quiet_month(values: Floats, months: Ints, calendar: Calendar) -> int:
    """January, unless a season usually runs across the New Year."""
    if len(values) < _LEAST_YEARS_FOR_A_SEASON * calendar.period.per_year:
        return 1
    logs = np.log1p(np.maximum(values, 0))
    usual = np.array([mean_observed(logs[months == month]) for month in range(12)])
    usual = (np.roll(usual, 1) + usual + np.roll(usual, -1)) / 3
    is_seasonal = np.ptp(usual) > np.log(2)
    return int(usual.argmin()) + 1 if is_seasonal and usual[[0, -1]].mean() > usual.mean() else 1


def _sum(values: Floats) -> Floats:
    return np.where(np.isnan(values).all(1), np.nan, np.nansum(values, axis=1))
