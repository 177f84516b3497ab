"""Every number that a bulletin gives about a series, in one table and rounded once."""

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from epivane.core.arrays import Bools, Dates, Floats, Ints, at_periods, mean_observed
from epivane.core.forecast import Forecast
from epivane.core.nowcasting.triangle import comes_too_late
from epivane.core.panel import KEYS
from epivane.core.periods import Period
from epivane.outputs.bulletin import tallies
from epivane.outputs.bulletin.rounding import (
    is_moved,
    is_whole,
    per_head,
    percent,
    rounded,
    threshold_beside,
)
from epivane.outputs.bulletin.words.labels import REMARKS
from epivane.reading.rows.arrivals import lacks_deaths
from epivane.surveillance.assessment import Assessment
from epivane.surveillance.reports import as_judged
from epivane.surveillance.rules import Rule
from epivane.surveillance.status import ALERT, LOW, NOT_OVER, SILENT, SINGLE_CASE, WATCH
from epivane.surveillance.trend import CLASSES

_AMOUNTS = (
    "observed",
    "estimate",
    "expected",
    "excess",
    "peak_size",
    "peak_lower_95",
    "peak_upper_95",
)
_TOTALS = {"forecast": "total", "lower_95": "total_lower", "upper_95": "total_upper"}
_GROWTH = {
    "growth": "growth_rate",
    "growth_lower": "growth_lower_95",
    "growth_upper": "growth_upper_95",
}
# A longer doubling time would be carried far past what the reports can show.
_LONGEST_PACE = 12
_NEARLY_WHOLE = 1.1


def figures(
    forecast: Forecast, assessment: Assessment, rule: Rule, totals: pl.DataFrame
) -> pl.DataFrame:
    """The columns of `alerts.csv`, in its order, and those that only a bulletin has.

    - `series`: the row in the panel. `previous`: the report before `observed`.
    - `estimate`, with `estimate_lower` and `estimate_upper`: null unless a nowcast moves it, a
      total lacks some places, or a report catches up. Only a nowcast gives it a range.
    - `chance`: of an outbreak. `pace`: days to double, or if negative to halve.
    - `follows_a_case`: whether it is on alert where one case is enough.
    - `is_clear`: whether the trend is beyond doubt, and the latest report went its way.
    - `week`, `week_before`: for daily counts, the sums of the last 7 days and the 7 before.
    - `growth`, with `growth_lower` and `growth_upper`: the change in a period, as a share.
    - `total`, with `total_lower` and `total_upper`: expected over the horizon.
    - `level_now`, `level_high`, `level_end`, `high_date`: the course of the central forecast.
    - `incidence`, and the sums of `tallies.year_to_date`.
    - `remark`, `badge`, `urgency`, `above`, `estimate_above`, `lagging`: for tables.
    """
    table = (
        assessment.alerts.with_columns(series=assessment.series)
        .with_row_index("rank")
        .sort("series")
        .join(totals.select(*KEYS, *_TOTALS).rename(_TOTALS), KEYS, "left", maintain_order="left")
    )
    numbers = _numbers(forecast, table)
    table = table.with_columns(pl.Series(name, x, nan_to_null=True) for name, x in numbers.items())
    is_current = pl.col("status") != SILENT
    return (
        table.with_columns(**_for_tables(forecast, rule))
        .with_columns(
            pl.when(is_current).then(pl.col("^(total|level_|estimate).*$", "observed", "incidence"))
        )
        .sort("rank")
    )


def _numbers(forecast: Forecast, table: pl.DataFrame) -> dict[str, Floats | Dates]:
    panel, whole = forecast.panel, is_whole(forecast.panel)
    raw = {
        name: table[name].cast(pl.Float64).to_numpy()
        for name in (*_AMOUNTS, *_TOTALS.values(), "threshold")
    }
    latest = panel.calendar.indices(table["last_report"].fill_null(panel.last_date).to_numpy())
    series = np.arange(panel.n_series)
    judged, threshold = raw["estimate"], raw.pop("threshold")
    tallied = tallies.year_to_date(panel)
    # Last year's reports are all in, so they would make this year look mild.
    tallied["last_year"][_falls_short(forecast, tallied["to_date"])] = np.nan
    is_in = ~np.isnan(raw["observed"]) & (latest == panel.n_periods - 1)
    ratios = {"incidence": tallies.incidence(panel, raw["observed"], among=is_in)}
    ratios |= {name: tallied.pop(name) for name in ("incidence_to_date", "fatality")}
    course, high = _course(forecast, judged)
    previous = at_periods(panel.values, series, latest - 1)
    estimates = _with_missing_parts(_estimates(forecast, latest), raw["observed"], judged)
    is_catch_up = (judged < raw["observed"]) & ~(judged >= estimates["estimate"])
    estimates = {name: np.where(is_catch_up, np.nan, x) for name, x in estimates.items()}
    estimates["estimate"][is_catch_up] = judged[is_catch_up]
    above = table["above_now"].fill_null(False).to_numpy()
    matters = is_moved(rounded(estimates["estimate"], whole), raw["observed"])
    matters |= above != (raw["observed"] > threshold)
    raw |= {name: np.where(matters, values, np.nan) for name, values in estimates.items()}
    judged = np.where(matters, judged, raw["observed"])
    raw |= tallied | course | tallies.last_weeks(panel)
    raw["previous"] = np.where(previous < 0, np.nan, previous)
    return {
        **{name: rounded(values, whole) for name, values in raw.items()},
        **{name: per_head(values) for name, values in ratios.items()},
        "fatality": ratios["fatality"],
        "threshold": threshold_beside(threshold, judged, above, whole),
        "high_date": forecast.dates[high],
    }


def _falls_short(forecast: Forecast, to_date: Floats) -> Bools:
    """By series, whether much of the year to date is still to be reported."""
    panel, nowcast = forecast.panel, forecast.nowcast
    is_short = lacks_deaths(panel)
    if nowcast:
        estimated = tallies.year_to_date(nowcast.estimated)["to_date"]
        is_short |= (estimated > _NEARLY_WHOLE * to_date + 2) | comes_too_late(panel)
    return is_short


def _estimates(forecast: Forecast, latest: Ints) -> dict[str, Floats]:
    """Of each series' latest report."""
    panel, names = forecast.panel, ("estimate", "estimate_lower", "estimate_upper")
    if (nowcast := forecast.nowcast) is None:
        return dict.fromkeys(names, np.full(panel.n_series, np.nan))
    cells = np.arange(panel.n_series), latest - panel.n_periods + nowcast.periods
    levels = np.moveaxis(nowcast.at((0.5, 0.025, 0.975)), -1, 0)
    return {name: at_periods(values, *cells) for name, values in zip(names, levels, strict=True)}


def _with_missing_parts(
    estimates: dict[str, Floats], observed: Floats, judged: Floats
) -> dict[str, Floats]:
    """A total is judged with an allowance for the places that have not reported."""
    known = np.where(np.isnan(estimates["estimate"]), observed, estimates["estimate"])
    is_more = judged > known * (1 + 1e-6)
    factor = np.divide(judged, known, out=np.ones_like(known), where=is_more & (known > 0))
    # The nowcast's range knows nothing of those places.
    factor[is_more & is_moved(judged, known)] = np.nan
    scaled = {name: values * factor for name, values in estimates.items()}
    return scaled | {"estimate": np.where(is_more, judged, estimates["estimate"])}


def _course(forecast: Forecast, judged: Floats) -> tuple[dict[str, Floats], Ints]:
    """Days are averaged over seven, so that a weekend is no fall."""
    now, ahead = judged, forecast.point
    if forecast.panel.calendar.period is Period.DAY:
        last = as_judged(forecast.panel).values[:, -7:]
        week = np.pad(last, ((0, 0), (7, 0)), constant_values=np.nan)
        joined = np.hstack([np.maximum(week[:, -7:], 0), ahead])
        means = mean_observed(sliding_window_view(joined, 7, axis=1))
        now, ahead = means[:, 0], means[:, 1:]
    course = {"level_now": now, "level_high": ahead.max(1), "level_end": ahead[:, -1]}
    return course, ahead.argmax(1)


def _for_tables(forecast: Forecast, rule: Rule) -> dict[str, pl.Expr]:
    status, change, reason = pl.col("status"), pl.col("change"), pl.col("reason")
    pace = pl.coalesce("doubling_days", -pl.col("halving_days"))
    longest = _LONGEST_PACE * max(forecast.panel.calendar.period.days, 7)
    judged, is_estimated = [ALERT, WATCH, LOW], pl.col("estimate").is_not_null()
    chance = percent(pl.col("outbreak_probability"), (rule.alert_at, rule.watch_at))
    step = pl.coalesce("estimate", "observed") - pl.col("previous")
    # One day's count against the last says nothing, and nor does one that is incomplete.
    is_telling = ~pl.col("doubted") & (forecast.panel.calendar.period is not Period.DAY)
    has_turned = (is_telling & (step * pl.col("growth_rate") < 0)).fill_null(False)
    is_clear = pl.col("trend").is_in([CLASSES[0], CLASSES[-1]]) & ~has_turned & ~pl.col("doubted")
    is_held = reason.eq_missing(NOT_OVER) & pl.col("threshold").eq_missing(0)
    follows_a_case = reason.eq_missing(SINGLE_CASE) | is_held
    return {
        "follows_a_case": follows_a_case,
        # No forecast can see what follows a first case, so its chance would falsely reassure.
        "chance": pl.when(~follows_a_case).then(chance),
        "is_clear": is_clear,
        "pace": pl.when(pace.abs() <= longest, is_clear).then(pace),
        **{name: pl.col(name).round(2) for name in ("rt", "rt_lower_95", "rt_upper_95")},
        **{name: (pl.col(column).exp() - 1).round(2) + 0.0 for name, column in _GROWTH.items()},
        "remark": pl.coalesce(
            pl.when(each.is_in(list(REMARKS))).then(each) for each in (change, reason)
        ),
        "badge": pl.when(status.is_in(judged)).then(status).otherwise(pl.lit("unjudged")),
        "urgency": -pl.col("rank").cast(pl.Int64),
        "above": pl.when("above_now", ~is_estimated).then(pl.lit("above")),
        "estimate_above": pl.when("above_now", is_estimated).then(pl.lit("above")),
        "lagging": pl.when(pl.col("last_report") < forecast.panel.last_date).then("last_report"),
    }
