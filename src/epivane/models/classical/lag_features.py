"""The table that a pooled model learns from: a row for each series and origin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, Ints, at_periods, carry_forward, mean_observed
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.models.classical.regression import Columns

_COVARIATE_LAGS = {Period.DAY: (0, 7, 14), Period.WEEK: (0, 4, 8), Period.MONTH: (0, 1, 2, 3)}


@dataclass(frozen=True)
class Examples:
    """The pairs (`rows`, `origins`) of a panel, whose `values` are on the model's scale.

    Lags and outcomes are measured from the current level, so that places of any size share trees
    and a forecast can pass the record.
    """

    panel: Panel
    values: Floats
    rows: Ints
    origins: Ints

    def level(self) -> Floats:
        """The latest value, or for days the latest week's mean, which has no weekday effect."""
        latest = at_periods(carry_forward(self.values), self.rows, self.origins)
        week = self._mean(7) if self.panel.calendar.period is Period.DAY else latest
        return np.where(np.isnan(week), latest, week)

    def value(self, offset: int) -> Floats:
        return at_periods(self.values, self.rows, self.origins + offset)

    def of_origin(self, level: Floats, lags: int, covariates: Sequence[str]) -> Columns:
        """Features that are the same for every horizon."""
        period, targets = self.panel.calendar.period, len(self.panel.targets)
        columns = {"level": level} | {f"lag {k + 1}": self.value(-k) - level for k in range(lags)}
        for length in (lags, 2 * lags, 4 * lags):
            columns[f"mean of last {length}"] = self._mean(length) - level
        places, kinds = np.divmod(self.rows, targets)
        if targets > 1:
            columns["target"] = kinds.astype(float)
        for name in covariates:
            for lag in _COVARIATE_LAGS[period]:
                past = self.panel.covariates[name]
                columns[f"{name} (lag {lag + 1})"] = at_periods(past, places, self.origins - lag)
        return columns

    def of_step(self, level: Floats, step: int, known_ahead: Sequence[str]) -> Columns:
        """Features of the period that is forecast. None looks at a value after the origin."""
        calendar, period = self.panel.calendar, self.panel.calendar.period
        back = [round(period.cycle * (step // round(period.cycle) + k)) for k in (1, 2, 3)]
        then = np.array([self.value(step - k) for k in back])
        before = np.array([self.value(-k) for k in back])
        columns = {
            "same period before": mean_observed(then, axis=0) - level,
            "usual change": mean_observed(then - before, axis=0),
        }
        periods = np.arange(self.panel.n_periods) + step
        if period is Period.DAY:
            columns["weekday"] = (calendar.dates(periods).astype(float) % 7)[self.origins]
        else:
            columns["time of year"] = calendar.year_phase(periods)[self.origins]
        for name in known_ahead:
            whole = self.panel.with_future(name)
            places = self.rows // len(self.panel.targets)
            columns[name] = at_periods(carry_forward(whole), places, self.origins + step)
        return columns

    def _mean(self, length: int) -> Floats:
        return mean_observed(np.array([self.value(-k) for k in range(length)]), axis=0)
