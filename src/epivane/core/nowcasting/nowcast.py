"""Nowcast: what the latest periods will come to, once all their reports are in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from epivane.core.arrays import Dates, Floats
from epivane.core.copula import Dependence, over_draws
from epivane.core.panel import Panel
from epivane.core.quantiles import INTERVALS, LEVELS, MEDIAN, at_levels
from epivane.core.units import series_factors

DEPENDENCE = Dependence(lasting=0.6, fading=0.5, shared=0.3)
"""How a nowcast's errors go together, from the latest period back."""


@dataclass(frozen=True, eq=False, repr=False)
class Nowcast:
    """Quantiles of the final values of a panel's last periods, oldest first.

    `grid` is (series, period, level), at `LEVELS`, and NaN where nothing has been reported.

    Example:
        `epivane.nowcast("cases.csv").quantiles([0.025, 0.5, 0.975])`
    """

    panel: Panel
    grid: Floats

    def __repr__(self) -> str:
        return (
            f"<Nowcast: {self.panel.n_series:,} series, {self.periods} "
            f"{self.panel.calendar.period}s up to {self.panel.last_date}>"
        )

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    @property
    def periods(self) -> int:
        return int(self.grid.shape[1])

    @property
    def dates(self) -> Dates:
        return self.panel.dates[-self.periods :]

    @property
    def reported(self) -> Floats:
        """By (series, period), what is in so far."""
        return self.panel.values[:, -self.periods :]

    @property
    def point(self) -> Floats:
        """By (series, period), the median."""
        return self.grid[..., MEDIAN]

    def at(self, levels: Sequence[float]) -> Floats:
        """Quantiles (series, period, level) at any levels."""
        return np.minimum(at_levels(self.grid, levels), self.panel.bounds[:, None, None])

    def quantiles(self, levels: Sequence[float] | None = None) -> pl.DataFrame:
        """`location, target, date, quantile, value`; by default at the 23 hub levels."""
        values = self.grid if levels is None else self.at(levels)
        asked = LEVELS if levels is None else np.array(levels, dtype=float)
        table = self._index(repeats=len(asked)).with_columns(
            quantile=np.tile(asked, self.point.size), value=values.ravel()
        )
        return table.drop_nans("value")

    def table(self) -> pl.DataFrame:
        """A row for each series and period: `reported`, `nowcast` and its 50% and 95% intervals."""
        bounds = self.at(list(INTERVALS.values())).reshape(-1, len(INTERVALS))
        table = self._index().with_columns(
            reported=self.reported.ravel(),
            nowcast=self.point.ravel(),
            **dict(zip(INTERVALS, bounds.T, strict=True)),
        )
        return table.drop_nans("nowcast")

    def draws(self, count: int = 1000, seed: int = 0) -> Floats:
        """Joint draws (series, period, draw) in float32; whole numbers for counts."""
        by_age = self.panel, self.grid[:, ::-1], DEPENDENCE, seed, count
        return np.concatenate(over_draws(lambda _, draws: draws[:, ::-1], *by_age))

    @cached_property
    def estimated(self) -> Panel:
        """The panel with the medians in place, as one more version, and with their `doubt`."""
        panel = self.panel
        series, periods = np.nonzero(~np.isnan(self.point) & (self.point != self.reported))
        cells = series, periods + panel.n_periods - self.periods
        values = panel.values.copy()
        values[cells] = self.point[series, periods]
        logs = np.log1p(self.grid * series_factors(panel)[:, None, None])
        return replace(
            panel,
            values=values,
            revisions=panel.revisions and panel.revisions.with_version(*cells, panel.values[cells]),
            doubt=doubt_of(logs)[:, ::-1],
        )

    def _index(self, repeats: int = 1) -> pl.DataFrame:
        rows, steps = np.divmod(np.repeat(np.arange(self.point.size), repeats), self.periods)
        return pl.DataFrame({**self.panel.key_columns(rows), "date": self.dates[steps]})


def doubt_of(logs: Floats) -> Floats:
    """The median's expected error, from quantiles (…, level) of logs."""
    return np.asarray(np.abs(logs - logs[..., MEDIAN, None])[..., 1:-1].mean(-1))
