"""What the statistical models share: their scale, their history and their season."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from epivane.core.arrays import Dates, Floats
from epivane.core.messages.message import Message
from epivane.core.model.local import LocalModel, Series
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.periods import DAYS_PER_YEAR, Period
from epivane.core.quantiles import LEVELS, from_log, normal_scores
from epivane.core.work.workers import one_thread
from epivane.models.idle import if_changed

Columns = dict[str, Floats]
"""Regressors by name, each running over a series and then its horizon."""

_USUAL_HISTORY = {Period.DAY: 180, Period.WEEK: 520, Period.MONTH: 240}
_YEARS_FOR_WAVES = 1.5
# Noise on a log scale shrinks as counts grow, and outbreaks turn suddenly.
_HALF_LIFE, _RECENT_SHARE, _TAIL_DEGREES = 8, 0.7, 6


@dataclass(frozen=True, kw_only=True)
class StatisticalModel(LocalModel):
    """A model of the recent history of one series, by default on the scale of log(1 + x)."""

    goes_stale = False

    transform: Literal["log", "none"] = setting("log", "Fit log(1 + x), or the values themselves.")
    history: int | None = setting(
        None, "Periods to fit: 0 for all; none for 180 days, 520 weeks or 240 months.", low=0
    )

    @property
    def is_logged(self) -> bool:
        return self.transform == "log"

    def scaled(self, values: Floats) -> Floats:
        return np.log1p(values) if self.is_logged else values

    def unscaled(self, values: Floats) -> Floats:
        return from_log(values) if self.is_logged else values

    def recent(self, series: Series) -> Series:
        return last_periods(series, self._kept(series.calendar.period) or len(series.values))

    def fitted_range(self, panel: Panel) -> Panel:
        """The periods that it learns from."""
        return panel.latest(self._kept(panel.calendar.period))

    def idle_season(self, panel: Panel, season: bool, harmonics: int) -> Iterator[Message]:
        """For a model whose year is made of Fourier pairs."""
        period, count = panel.calendar.period, self.fitted_range(panel).n_periods
        if not season:
            off = Message("idle.season_off", "The season is turned off.")
            yield from if_changed(self, "harmonics", because=off)
        elif harmonics and count < _YEARS_FOR_WAVES * period.per_year:
            # Days have their week, and by default too short a history for the year.
            if period is not Period.DAY:
                yield no_season(self, count, math.ceil(_YEARS_FOR_WAVES * period.per_year))
            else:
                short = Message("idle.no_year", "A yearly season needs 18 months of history.")
                yield from if_changed(self, "harmonics", because=short)

    def _kept(self, period: Period) -> int:
        return _USUAL_HISTORY[period] if self.history is None else self.history


@dataclass(frozen=True, kw_only=True)
class ErrorModel(StatisticalModel):
    """A statistical model that knows how its errors grow with the horizon."""

    intervals: Literal["recent", "normal"] = setting(
        "recent", "Heavy tails sized by recent errors, or the textbook's constant normal errors."
    )

    def quantiles(self, mean: Floats, spread: Floats, errors: Floats) -> Floats:
        """On the data's scale: around `mean`, and `spread` times as wide as the past `errors`."""
        from scipy.special import stdtrit

        variance, scores = np.mean(errors**2), normal_scores()
        if self.intervals == "recent":
            weights = 0.5 ** (np.arange(len(errors))[::-1] / _HALF_LIFE)
            variance += _RECENT_SHARE * (np.average(errors**2, weights=weights) - variance)
            scores = stdtrit(min(len(errors), _TAIL_DEGREES), LEVELS)
        return self.unscaled(mean[:, None] + np.sqrt(variance) * spread[:, None] * scores)


def no_season(model: StatisticalModel, count: int, fewest: int) -> Message:
    return Message(
        "idle.no_season",
        "{model} fits no season: that needs {fewest} periods, and it has {count}.",
        model=model.name,
        fewest=fewest,
        count=count,
    )


def last_periods(series: Series, count: int) -> Series:
    first = max(len(series.values) - count, 0)
    return replace(
        series,
        calendar=series.calendar.shifted(first),
        values=series.values[first:],
        reported=series.reported[first:],
        covariates={name: values[first:] for name, values in series.covariates.items()},
    )


def all_dates(series: Series) -> Dates:
    """The dates of a series and then of its horizon."""
    return series.calendar.dates(np.arange(len(series.values) + series.horizon))


def yearly_pairs(series: Series, wanted: int) -> int:
    """Fourier pairs that the series can bear: none until a year and a half has been seen."""
    per_year = series.calendar.period.per_year
    return (
        min(wanted, int((per_year - 1) // 2))
        if len(series.values) >= _YEARS_FOR_WAVES * per_year
        else 0
    )


def fourier_terms(dates: Dates, pairs: int) -> Columns:
    """Yearly waves tied to the date, so that they still hold when a series loses its start."""
    angle = 2 * np.pi * dates.astype(float) / DAYS_PER_YEAR
    return {
        f"{wave.__name__} {pair}": wave(pair * angle)
        for pair in range(1, pairs + 1)
        for wave in (np.sin, np.cos)
    }


def as_matrix(columns: Columns, length: int) -> Floats:
    return np.column_stack([np.empty((length, 0)), *columns.values()])


def parameter_table(names: Sequence[str], estimates: Floats, errors: Floats) -> pl.DataFrame:
    """Estimates with their standard errors and 95% intervals."""
    margin = normal_scores([0.975]) * errors
    return pl.DataFrame(
        {
            "parameter": pl.Series(names, dtype=pl.String),
            "estimate": estimates,
            "std_error": errors,
            "lower": estimates - margin,
            "upper": estimates + margin,
        }
    ).fill_nan(None)


def statistic_table(statistics: Mapping[str, float]) -> pl.DataFrame:
    values = np.array(list(statistics.values()), dtype=float)
    return pl.DataFrame({"statistic": list(statistics), "value": values}).fill_nan(None)


def component_table(dates: Dates, components: Columns) -> pl.DataFrame:
    return pl.DataFrame({"date": dates, **components}).unpivot(
        index="date", variable_name="component"
    )


@contextmanager
def quietly() -> Iterator[None]:
    """Run a library's trial fits on one thread, and hide its warnings about them.

    Import it first: that may reset the filters, and load more threads.
    """
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), one_thread():
        yield
