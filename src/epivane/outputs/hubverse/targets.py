"""Each kind of hub target, computed from a forecast.

A function here returns `series, step, output_type_id, value`, where `step` is 0 for the first
period after the data, and -1 for its last.
"""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import polars as pl

from epivane.core.arrays import Floats, carry_forward
from epivane.core.forecast import Forecast
from epivane.core.nowcasting.nowcast import Nowcast
from epivane.core.quantiles import normal_scores
from epivane.core.units import series_factors
from epivane.surveillance.peak import highest, shares
from epivane.surveillance.thresholds import PER, population

CHANGES = ("large_decrease", "decrease", "stable", "increase", "large_increase")
# tasks.json does not hold these. They are FluSight's for 2025–26, per 100,000, by weeks ahead.
STABLE_UNDER, LARGE_FROM = np.array([0.3, 0.5, 0.7, 1]), np.array([1.7, 3, 4, 5])
_STABLE_UNDER_COUNT = 10
_PATHS = 2000
# Quantiles of the change in log(1 + x) from a week's first report to its last, in CDC's COVID-19
# admissions of 2024–25.
_REVISION_LEVELS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.975, 0.99)
_USUAL_REVISIONS = (-0.51, -0.26, -0.02, 0, 0.01, 0.06, 0.15, 0.32, 0.46, 0.61, 0.87)
_REVISED_PERIODS = 4


def quantiles(forecast: Forecast, levels: Sequence[float]) -> pl.DataFrame:
    return _from_the_past(latest(forecast).at(levels), forecast.at(levels), levels)


def samples(forecast: Forecast, count: int) -> pl.DataFrame:
    past = latest(forecast).draws(count, forecast.seed)
    return _from_the_past(past, forecast.paths(count), range(count))


def means(forecast: Forecast) -> pl.DataFrame:
    draws = latest(forecast).draws(_PATHS, forecast.seed), forecast.paths(_PATHS)
    past, ahead = (each.mean(-1, keepdims=True, dtype=float) for each in draws)
    return _from_the_past(past, ahead, ["NA"])


def latest(forecast: Forecast) -> Nowcast:
    """What the last periods will come to. Without versions, they are revised as is usual."""
    if forecast.nowcast is not None:
        return forecast.nowcast
    panel = forecast.panel
    by = series_factors(panel)[:, None, None]
    usual = np.interp(normal_scores(), normal_scores(_REVISION_LEVELS), _USUAL_REVISIONS)
    # Late reports raise a count, but may move a rate either way.
    usual = np.where(panel.is_count[:, None, None], usual, (usual - usual[::-1]) / 2)
    reported = np.maximum(panel.values[:, -_REVISED_PERIODS:, None], 0)
    return Nowcast(panel, np.maximum(reported + (reported + 1 / by) * np.expm1(usual), 0))


def rate_changes(forecast: Forecast, first: int = 0) -> pl.DataFrame:
    """The chance of each class of change from the period before the step `first`, horizon 0.

    A series without a population has no rows.
    """
    panel = forecast.panel
    people = population(panel, np.array([panel.n_periods - 1]))
    # Where the round does not follow straight on the data, the baseline is itself a forecast.
    reported = carry_forward(panel.values)[:, -max(1 - first, 1) :, None].repeat(_PATHS, -1)
    course = np.hstack([reported, forecast.paths(_PATHS)])[:, max(first, 0) :]
    steps = min(course.shape[1] - 1, len(STABLE_UNDER))
    change = course[:, 1 : 1 + steps] - course[:, :1]
    rate = np.abs(change) * PER / people[..., None]
    is_stable = (rate < STABLE_UNDER[:steps, None]) | (np.abs(change) < _STABLE_UNDER_COUNT)
    size = np.where(is_stable, 0, 1 + (rate >= LARGE_FROM[:steps, None]))
    classes = (2 + np.where(change > 0, size, -size)).reshape(-1, _PATHS)
    chances = _never_zero(shares(classes, len(CHANGES)), 1).reshape(-1, steps, len(CHANGES))
    return _long(np.where(np.isnan(people)[..., None], np.nan, chances), CHANGES, first)


def peak_sizes(
    forecast: Forecast, season: Sequence[dt.date], levels: Sequence[float]
) -> pl.DataFrame:
    _, sizes = highest(*_season(forecast, season))
    return _long(np.quantile(sizes, levels, axis=-1).T[:, None], levels)


def peak_weeks(forecast: Forecast, season: Sequence[dt.date]) -> pl.DataFrame:
    past, paths = _season(forecast, season)
    positions, _ = highest(past, paths)
    # Reports are revised, so any week that is not far below the highest so far could yet win.
    is_open = past >= np.fmax.reduce(past, axis=1, keepdims=True, initial=0) / 2
    possible = np.hstack([is_open, np.ones(paths.shape[:2])])
    return _long(_never_zero(shares(positions, len(season)), possible)[:, None], season)


def _season(forecast: Forecast, season: Sequence[dt.date]) -> tuple[Floats, Floats]:
    """The season's periods so far, and paths through the rest of it."""
    panel = forecast.panel
    periods = panel.calendar.holding(np.array(season, "datetime64[D]"))
    seen, ahead = periods[periods < panel.n_periods], periods[periods >= panel.n_periods]
    past = np.where(seen >= 0, panel.values[:, np.maximum(seen, 0)], np.nan)
    return past, forecast.paths(_PATHS)[:, ahead - panel.n_periods]


def _never_zero(chances: Floats, possible: Floats | int) -> Floats:
    """Half a path for each possible outcome, since hubs score by the log of the chance given."""
    padded = chances + 0.5 / _PATHS * possible
    return np.asarray(padded / padded.sum(-1, keepdims=True))


def _from_the_past(past: Floats, ahead: Floats, ids: Sequence[object]) -> pl.DataFrame:
    return _long(np.hstack([past, ahead]), ids, -past.shape[1])


def _long(values: Floats, ids: Sequence[object], first: int = 0) -> pl.DataFrame:
    series, steps, positions = np.indices(values.shape).reshape(3, -1)
    table = {
        "series": series,
        "step": steps + first,
        "output_type_id": pl.Series(list(map(str, ids))).gather(positions),
        "value": values.ravel().astype(float),
    }
    return pl.DataFrame(table).drop_nans("value")
