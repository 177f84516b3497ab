"""What the reports and a forecast mean for each series, with the heaviest burden first."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from epivane.core.arrays import Floats, Ints, at_periods, previous_observed
from epivane.core.forecast import Forecast
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.repairs import repaired
from epivane.surveillance.changes import ENDED, Earlier, change
from epivane.surveillance.exceedance import exceedance, path_count
from epivane.surveillance.growth import Recent, growth
from epivane.surveillance.methods.mem import INTENSITIES, Mem
from epivane.surveillance.peak import LOOK_BACK, peak
from epivane.surveillance.places import is_total, labels
from epivane.surveillance.reports import as_judged, silent
from epivane.surveillance.reproduction import reproduction
from epivane.surveillance.rules import Rule
from epivane.surveillance.status import (
    ALERT,
    CORRECTED,
    LONG_SILENT,
    LOW,
    NEVER,
    SILENT,
    STATUSES,
    WATCH,
    Standing,
    classified,
    standing,
)
from epivane.surveillance.thresholds import PER, Cells, population
from epivane.surveillance.trend import direction, trend_columns

_LEAD = 28
_RT = ("rt", "rt_lower_95", "rt_upper_95")
_PEAK = ("peak_passed", "peak_date", "peak_probability", "peak_beyond")
_PEAK_SIZE = ("peak_size", "peak_lower_95", "peak_upper_95")
# Those of the first release keep their places, for programs that count columns.
COLUMNS = (
    *("location", "name", "target", "status", "change", "probability", "likeliest_date"),
    *("above_now", "observed", "threshold", "last_report", "trend", "decline_probability"),
    *("growth_rate", "growth_lower_95", "growth_upper_95", "doubling_days", "halving_days"),
    *_PEAK,
    *_PEAK_SIZE,
    *("reason", "alert_since", "outbreak_probability", "excess", "excess_per_100k"),
    *("estimate", "expected", "doubted", "intensity"),
    *_RT,
    *("forecast_trend", "forecast_level", "is_total", "rule", "previous_rule"),
)


@dataclass(frozen=True)
class Assessment:
    """`alerts` has a row for each series, whose position in the panel is in `series`.

    `periods` has a row for each series and horizon, in the panel's order.
    """

    alerts: pl.DataFrame
    series: pl.Series
    periods: pl.DataFrame
    paths: int

    @property
    def rule_changed(self) -> bool:
        """Whether the earlier run judged any series by another rule."""
        return self.alerts["previous_rule"].count() > 0

    def of_first(self, count: int) -> "Assessment":
        """For the panel's first series only."""
        kept, horizon = self.series < count, len(self.periods) // len(self.series)
        periods = self.periods.head(count * horizon)
        return Assessment(self.alerts.filter(kept), self.series.filter(kept), periods, self.paths)


def assess(forecast: Forecast, rule: Rule, earlier: Earlier | None = None) -> Assessment:
    reported, horizon = forecast.panel, forecast.horizon
    nowcast = nowcast_of(reported)
    estimated = reported if nowcast is None else nowcast.estimated
    panel = as_judged(estimated)
    now = standing(panel, rule, np.array([panel.n_periods - 1]), horizon).at(0)
    recent, count = Recent.of(panel, nowcast, now), path_count(forecast.point.size)
    found = _along_paths(forecast, estimated, now, recent, count)
    crossing, peaking = found.pop("probability_by_period"), found.pop("peak_by_period")
    table = pl.DataFrame(
        {
            **_names(panel, rule),
            **_latest(reported, panel, now, rule),
            **_burden(forecast, now),
            **growth(recent),
            **_reproduction(panel, rule, recent),
            **found,
            "likeliest_date": _likeliest(forecast, crossing),
            "peak_date": _likeliest(forecast, peaking),
            "peak_probability": peaking.max(1),
        }
    ).fill_nan(None)
    ranked = _ranked(_with_status(table, panel, now, rule, earlier), panel)
    periods = forecast.table().select("location", "target", "date", "horizon")
    periods = periods.with_columns(
        threshold=now.threshold_ahead.ravel(),
        probability=crossing.ravel(),
        peak_probability=peaking.ravel(),
        expected=now.expected_ahead.ravel(),
    )
    return Assessment(ranked.select(COLUMNS), ranked["series"], periods.fill_nan(None), count)


def _names(panel: Panel, rule: Rule) -> dict[str, pl.Series]:
    series = np.arange(panel.n_series)
    places = series // len(panel.targets)
    return {
        **panel.key_columns(series),
        "name": pl.Series(labels(panel)).gather(places),
        "series": pl.Series(series),
        "is_total": pl.Series(is_total(panel)),
        "rule": pl.Series(rule.labels(panel), dtype=pl.String),
    }


def _latest(reported: Panel, panel: Panel, now: Standing, rule: Rule) -> dict[str, Any]:
    """The latest report beside its own threshold."""
    series, last = np.arange(panel.n_series), np.array([panel.n_periods - 1])
    intensity = np.full(panel.n_series, np.nan)
    for own, rows in rule.parts(panel, series):
        if isinstance(own.method, Mem):
            found = own.method.intensity(Cells.of(panel, last, rows), now.value[rows, None])
            intensity[rows] = found[:, 0]
    last_report = now.latest.copy()
    if len(lost := np.flatnonzero(now.latest == NEVER)):
        cells = Cells.of(panel, np.arange(panel.n_periods), lost)
        values = np.where(silent(cells), np.nan, panel.values[lost])
        last_report[lost] = previous_observed(values)[:, -1]
    return {
        "observed": at_periods(reported.values, series, now.latest),
        "estimate": now.value,
        "expected": now.expected,
        "threshold": now.threshold,
        "doubted": now.doubted,
        "last_report": _dates(panel, last_report),
        "intensity": pl.Series(INTENSITIES).gather(
            pl.Series(intensity, nan_to_null=True).cast(int)
        ),
    }


def _burden(forecast: Forecast, now: Standing) -> dict[str, Floats]:
    """The cases above the usual, or above the threshold where nothing else is known."""
    panel = forecast.panel
    usual_now = np.where(np.isnan(now.expected), now.threshold, now.expected)
    usual = np.where(np.isnan(now.expected_ahead), now.threshold_ahead, now.expected_ahead)
    surplus = np.column_stack([now.value - usual_now, forecast.point - usual])
    excess = np.where(np.isnan(surplus[:, 0]), np.nan, np.fmax(surplus, 0).sum(1))
    people, counted = population(panel, np.array(panel.n_periods - 1)), panel.is_count
    return {
        "excess": excess,
        "excess_per_100k": np.where(counted, excess * PER / people, np.nan),
        # A rate says how many are ill only together with how many people there are.
        "burden": excess * np.where(counted | np.isnan(people), 1, people / PER),
    }


def _reproduction(panel: Panel, rule: Rule, recent: Recent) -> dict[str, Floats]:
    found = {name: np.full(panel.n_series, np.nan) for name in _RT}
    for own, rows in rule.parts(panel, np.arange(panel.n_series)):
        if own.interval is not None:
            for name, values in reproduction(recent.only(rows), own.interval).items():
                found[name][rows] = values
    return found


def _along_paths(
    forecast: Forecast, estimated: Panel, now: Standing, recent: Recent, count: int
) -> dict[str, Floats]:
    period, counted = estimated.calendar.period, estimated.is_count
    # Only the repair of a running total's gap depends on more than a few earlier periods.
    lately = estimated if estimated.accrues else estimated.latest(LOOK_BACK[period] + _LEAD)
    past = repaired(lately).values[:, -LOOK_BACK[period] - 7 :].copy()
    level = np.where(now.doubted, np.nan, recent.totals[:, -1] / period.stride)

    def judged(rows: slice, paths: Floats) -> dict[str, Floats]:
        return (
            exceedance(paths, now.only(rows), period, counted[rows])
            | direction(level[rows], forecast.point[rows], paths, period, counted[rows])
            | peak(past[rows], paths, period)
        )

    parts = forecast.along_paths(judged, count)
    found = {name: np.concatenate([part[name] for part in parts], dtype=float) for name in parts[0]}
    for name, values in found.items():
        values[(now.latest == NEVER) | (now.doubted & name.startswith("peak"))] = np.nan
    return found


def _likeliest(forecast: Forecast, probabilities: Floats) -> pl.Series:
    known, first = np.nan_to_num(probabilities), forecast.panel.n_periods
    return _dates(forecast.panel, np.where(known.any(1), first + known.argmax(1), -1))


def _dates(panel: Panel, periods: Ints) -> pl.Series:
    dates = panel.calendar.dates(np.maximum(periods, 0))
    return pl.Series(np.where(periods < 0, np.datetime64("NaT", "D"), dates))


def _texts(words: NDArray[np.object_]) -> pl.Series:
    return pl.Series(words.tolist(), dtype=pl.String)


def _with_status(
    table: pl.DataFrame, panel: Panel, now: Standing, rule: Rule, earlier: Earlier | None
) -> pl.DataFrame:
    held = np.full(panel.n_series, NEVER)
    if earlier is None:
        table = table.with_columns(previous_rule=pl.lit(None, pl.String))
    else:
        table = earlier.beside(table)
        held = earlier.held_since(table, now, panel)
    chance = table["outbreak_probability"].fill_null(0).to_numpy()
    status, reason = classified(now, chance, rule, held != NEVER)
    starts = {
        "own": now.began,
        "held": held,
        "now": np.where(status == ALERT, panel.n_periods - 1, -1),
    }
    since = pl.DataFrame({name: _dates(panel, at) for name, at in starts.items()}).min_horizontal()
    long_ago = panel.last_date - dt.timedelta(days=365)
    is_gone = (pl.col("status") == SILENT) & pl.col("last_report").le(long_ago).fill_null(True)
    table = table.with_columns(status=_texts(status), reason=_texts(reason), alert_since=since)
    why = pl.when(is_gone).then(pl.lit(LONG_SILENT))
    if earlier is None:
        return table.with_columns(reason=why.otherwise("reason"), change=pl.lit(None, pl.String))
    is_undone = (change() == ENDED) & pl.col("was_corrected")
    why_now = why.when(is_undone).then(pl.lit(CORRECTED)).otherwise("reason")
    return table.with_columns(reason=why_now, change=change())


def _ranked(table: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    status = pl.col("status")
    is_stale = pl.col("doubted") & (panel.calendar.period is not Period.DAY)
    # A chance over only some of the periods is too low to stand for the whole horizon.
    chances = pl.col("probability", "outbreak_probability", "likeliest_date")
    return (
        table.with_columns(
            pl.when(status.is_in([ALERT, WATCH, LOW])).then(chances),
            above_now=pl.col("estimate") > pl.col("threshold"),
            **trend_columns(panel.calendar.period),
        )
        .with_columns(
            pl.when(status != SILENT).then("trend"),
            # Beside a report that has just fallen, a speed from before it would only mislead.
            pl.when(~is_stale).then(pl.col("doubling_days", "halving_days", *_RT)),
        )
        .sort(
            "is_total",
            status.cast(pl.Enum(STATUSES)),
            -pl.col("burden"),
            -pl.col("probability"),
            -pl.col("growth_rate") * pl.col("estimate"),
            -pl.col("estimate"),
            nulls_last=True,
            maintain_order=True,
        )
    )
