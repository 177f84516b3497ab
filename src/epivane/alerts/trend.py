"""Whether a series is rising or falling, and how fast, along a forecast's paths."""

import math

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, carry_forward, mean_observed, previous_observed
from epivane.core.periods import Period

# EpiNow2's classes, by the probability of a decline.
CLASSES = ("increasing", "likely increasing", "stable", "likely decreasing", "decreasing")
_CUTS = (0.05, 0.4, 0.6, 0.95)
TOO_FEW = "too few cases"
FEWEST_CASES = 10


def span(period: Period, horizon: int) -> int:
    """The periods ahead that a trend covers; over many more, it would average a season away."""
    near = min(horizon, period.default_horizon)
    return near - near % 7 if period is Period.DAY and near >= 7 else near


def trend(past: Floats, paths: Floats, period: Period, counted: Bools) -> dict[str, Floats]:
    """The slope of the log from the latest report through each path, summarised by series.

    Days are taken a week at a time, so that the weekly rhythm of reporting is no trend.
    """
    stride = 7 if period is Period.DAY else 1
    ahead = span(period, paths.shape[1])
    size = min(stride, ahead)
    blocks = paths[:, :ahead].reshape(len(paths), -1, size, paths.shape[-1]).sum(2)
    latest = size * _starting_level(past, np.median(blocks[:, 0], axis=-1) / size, stride, size)
    level = latest + np.median(blocks.sum(1), axis=-1)
    # Half a case keeps zero finite; a rate has no such unit, so it takes a sliver of its level.
    offset = np.where(counted, 0.5, 1e-3 * level + 1e-12)[:, None, None]
    changes = np.log((blocks + offset) / (latest[:, None, None] + offset))
    steps = np.tile(np.arange(blocks.shape[1] + 1.0), (len(past), 1))
    steps[:, 0] = -((past.shape[1] - 1 - previous_observed(past)[:, -1]) // stride)
    steps -= steps.mean(1, keepdims=True)
    slopes = (steps[:, None, 1:] @ changes)[:, 0] / (stride * (steps**2).sum(1, keepdims=True))
    decline = (1 - np.sign(slopes.round(9)).mean(-1)) / 2
    lower, median, upper = np.quantile(slopes, [0.025, 0.5, 0.975], axis=-1)
    unknown = np.where(counted & (level < FEWEST_CASES), np.nan, 0)
    return {
        "decline_probability": decline + unknown,
        "growth_rate": median + unknown,
        "growth_lower_95": lower + unknown,
        "growth_upper_95": upper + unknown,
    }


def _starting_level(past: Floats, following: Floats, stride: int, size: int) -> Floats:
    """The latest report, or if it lies outside its two neighbours, the nearer of them.

    The rebound from one holiday or incomplete week would otherwise pass for rapid growth.
    """
    padded = np.pad(past, ((0, 0), (2 * stride, 0)), constant_values=np.nan)
    before, latest = mean_observed(padded[:, -2 * stride :].reshape(-1, 2, stride)[..., :size]).T
    middle = np.median([np.where(np.isnan(before), latest, before), latest, following], axis=0)
    return np.where(np.isnan(latest), carry_forward(past)[:, -1], middle)


def trend_columns(period: Period) -> dict[str, pl.Expr]:
    """The class, and the doubling or halving time where the class has a direction."""
    decline, growth = pl.col("decline_probability"), pl.col("growth_rate")
    position = pl.sum_horizontal(decline >= cut for cut in _CUTS)
    named = position.replace_strict(dict(enumerate(CLASSES)), return_dtype=pl.String)
    days = math.log(2) * period.days / growth
    return {
        "trend": pl.when(decline.is_null()).then(pl.lit(TOO_FEW)).otherwise(named),
        "doubling_days": pl.when((decline < _CUTS[1]) & (growth > 0)).then(days),
        "halving_days": pl.when((decline >= _CUTS[2]) & (growth < 0)).then(-days),
    }
