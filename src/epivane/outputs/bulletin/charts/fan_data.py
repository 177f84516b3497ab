"""The numbers that fan charts draw, rounded as the tables are and short enough to put in a page."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.forecast import Forecast
from epivane.core.periods import Period
from epivane.core.quantiles import INTERVALS, at_levels
from epivane.outputs.bulletin.rounding import is_moved, is_whole, rounded
from epivane.outputs.kit.chart import Rows
from epivane.surveillance.reports import as_judged
from epivane.surveillance.rules import Rule

HISTORY = {Period.DAY: 84, Period.WEEK: 52, Period.MONTH: 36}
AHEAD = ("forecast", *INTERVALS)
"""The lists that start at the latest report. All others start at the first date."""

# How far above all else that is drawn the 95% range, and the 50% range, may set the axis.
_HEADROOM = 1.5, 2
# With a lower top, a count's axis would show halves.
_LEAST_TOP = 4
# On a plain axis, a threshold under this share of the top cannot be told from zero.
_LOWEST_THRESHOLD = 0.04


@dataclass(frozen=True)
class Fans:
    """Arrays by (row, period) for some `series`. A week's date is its last day."""

    series: Ints
    dates: list[str]
    horizon: int
    whole: Bools
    arrays: dict[str, Floats]

    @classmethod
    def of(
        cls,
        forecast: Forecast,
        series: Ints,
        rule: Rule | None,
        earlier: pl.DataFrame | None = None,
    ) -> Self:
        """`earlier` is another run's forecast: `series, date, forecast`."""
        panel, calendar = forecast.panel, forecast.panel.calendar
        first = max(panel.n_periods - HISTORY[calendar.period], 0)
        periods = np.arange(first, panel.n_periods + forecast.horizon)
        observed = panel.values[series, first:]
        arrays = {"observed": np.where(observed < 0, np.nan, observed)}
        arrays |= _estimates(forecast, series, observed.shape[1])
        latest = np.fmax(arrays["observed"], arrays.get("estimate", np.nan))[:, -1:]
        bounds = np.moveaxis(forecast.at([*INTERVALS.values()], series), -1, 0)
        for name, values in zip(AHEAD, [forecast.point[series], *bounds], strict=True):
            arrays[name] = np.hstack([latest, values])
        if rule is not None:
            channel = rule.channel_of(as_judged(panel), series, periods)
            arrays |= {"lower": channel.lower, "threshold": channel.threshold}
        if earlier is not None:
            arrays["earlier"] = _earlier(forecast, series, earlier, periods)
        whole = is_whole(panel)[series]
        days = calendar.starts(periods) + np.timedelta64(6 * (calendar.period is Period.WEEK), "D")
        arrays = {name: rounded(x, whole, down=name == "threshold") for name, x in arrays.items()}
        return cls(series, days.astype(str).tolist(), forecast.horizon, whole, arrays)

    def row(self, series: int) -> int:
        return self._rows[series]

    def fields(self, rows: Ints | list[int]) -> list[str]:
        """Those that any of these rows has."""
        return [name for name, values in self.arrays.items() if not np.isnan(values[rows]).all()]

    def records(self, rows: Ints | list[int]) -> list[dict[str, Any]]:
        """For each row its lists, with the `top` of its axis and whether that is best a `log`."""
        top, log = self._views
        records: list[dict[str, Any]] = [
            {"top": float(top[row]), "log": bool(log[row])} for row in rows
        ]
        for name, values in self.arrays.items():
            known = np.flatnonzero(~np.isnan(values[rows]).all(1))
            for at, listed in zip(known, compact(values[rows][known]), strict=True):
                records[at][name] = listed
        return records

    def unfolded(self, record: dict[str, Any]) -> Rows:
        """As the rows that the kit's fan chart takes. The page's script does the same."""
        rows = Rows()
        for dates, is_ahead in ((self.dates, False), (self.dates[-self.horizon - 1 :], True)):
            lists = {
                name: record[name]
                for name in self.arrays
                if name in record and (name in AHEAD) == is_ahead
            }
            rows += (
                dict(zip(["date", *lists], row, strict=True))
                for row in zip_longest(dates, *lists.values())
            )
        return rows

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {series: row for row, series in enumerate(self.series.tolist())}

    @cached_property
    def _views(self) -> tuple[Floats, Bools]:
        highest = {name: np.nan_to_num(values).max(1) for name, values in self.arrays.items()}
        # The threshold may once have been far higher, but it is the present one that matters.
        thresholds = self.arrays.get("threshold", np.zeros((len(self.series), 1)))
        present = np.nan_to_num(thresholds[:, -self.horizon - 1 :]).max(1)
        lines = [highest[name] for name in ("observed", "estimate", "forecast") if name in highest]
        rest = np.max([*lines, present], axis=0)
        rest = np.clip(highest.get("threshold", 0), rest, _HEADROOM[0] * rest)
        room = np.clip(1.15 * highest["upper_50"], *np.multiply.outer(_HEADROOM, rest))
        top = np.maximum(
            np.maximum(rest, np.minimum(highest["upper_95"], room)), _LEAST_TOP * self.whole
        )
        top = np.where(top > 0, rounded(1.04 * top), 1)
        return top, (present > 0) & (present < _LOWEST_THRESHOLD * top)


def compact(values: Floats) -> list[list[float | None]]:
    """Short in JSON: whole numbers have no decimal point."""
    known = np.nan_to_num(values)
    mixed = np.where(known % 1 == 0, known.astype(np.int64).astype(object), known)
    mixed[np.isnan(values)] = None
    return list(mixed.tolist())


def _estimates(forecast: Forecast, series: Ints, width: int) -> dict[str, Floats]:
    if (nowcast := forecast.nowcast) is None:
        return {}
    bounds = at_levels(nowcast.grid[series, -width:], (0.5, 0.025, 0.975))
    bounds = np.minimum(np.moveaxis(bounds, -1, 0), forecast.panel.bounds[series, None])
    matters = is_moved(bounds[0], nowcast.reported[series, -width:]).any(1, keepdims=True)
    bounds = np.where(matters, bounds, np.nan)
    padding = (0, 0), (width - bounds.shape[2], 0)
    names = "estimate", "estimate_lower", "estimate_upper"
    return {
        name: np.pad(x, padding, constant_values=np.nan)
        for name, x in zip(names, bounds, strict=True)
    }


def _earlier(forecast: Forecast, series: Ints, earlier: pl.DataFrame, periods: Ints) -> Floats:
    asked = pl.DataFrame({"series": series}).cast(earlier["series"].dtype).with_row_index("row")
    own, values = earlier.join(asked, "series"), np.full((len(series), len(periods)), np.nan)
    columns = forecast.panel.calendar.indices(own["date"].to_numpy()) - periods[0]
    seen = (columns >= 0) & (columns < len(periods))
    values[own["row"].to_numpy()[seen], columns[seen]] = own["forecast"].to_numpy()[seen]
    return values
