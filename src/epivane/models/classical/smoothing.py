"""Holt and Winters' recursion, and the search for its rates in many series at once.

A library's optimiser takes milliseconds for each series. Here a step in time is a few operations on
an array of every series' candidates. Values are deviations from the starting level and season, so
all states start at zero, and zeros before a short series change nothing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from epivane.core.arrays import Floats

LEVEL, TREND, SEASON = "smoothing_level", "smoothing_trend", "smoothing_seasonal"
DAMPING = "damping_trend"

# Each rate's bounds, and the number of values that the search begins with.
_RANGES = {LEVEL: (0, 1, 5), TREND: (0, 0.5, 3), SEASON: (0, 1, 5), DAMPING: (0.5, 0.95, 3)}
_HALVINGS = 4


def smoothed(
    deviations: Iterable[Any], rates: Mapping[str, Any], cycle: int
) -> Iterator[tuple[Any, Any, Any, Any]]:
    """Each period's one-step error, then its level, trend and season. Numbers, or arrays."""
    level, trend, seasons = 0.0, 0.0, [0.0] * max(cycle, 1)
    of_level, of_season, damping = rates[LEVEL], rates.get(SEASON), rates.get(DAMPING, 1.0)
    of_trend = of_level * rates[TREND] if TREND in rates else None
    for step, value in enumerate(deviations):
        if of_trend is not None:
            trend = damping * trend
            level = level + trend
        error, turn = value - level, step % len(seasons)
        if of_season is not None:
            error = error - seasons[turn]
            seasons[turn] = seasons[turn] + of_season * error
        if of_trend is not None:
            trend = trend + of_trend * error
        level = level + of_level * error
        yield error, level, trend, seasons[turn]


def best_rates(
    deviations: Floats, weights: Floats, names: Sequence[str], cycle: int
) -> tuple[Floats, Floats]:
    """By series, the rates with the least weighted sum of squared errors, and that sum.

    `deviations` are by (period, series). Each grid is finer, and lies about the last one's best.
    """
    low, high, counts = np.array([_RANGES[name] for name in names]).T
    spacing, series = (high - low) / counts, np.arange(deviations.shape[1])
    best, moves = np.tile(low, (len(series), 1)), _grid(np.arange(count) + 0.5 for count in counts)
    for _ in range(1 + _HALVINGS):
        tried = np.clip(best[:, None] + spacing * moves, low, high)
        rates = dict(zip(names, np.moveaxis(tried, -1, 0).copy(), strict=True))
        if SEASON in rates:
            np.minimum(rates[SEASON], 1 - rates[LEVEL], out=rates[SEASON])
        sums = np.zeros(tried.shape[:2])
        steps = smoothed(deviations[..., None], rates, cycle)
        with np.errstate(over="ignore", invalid="ignore"):
            for weight, (error, *_) in zip(weights.tolist(), steps, strict=True):
                sums += weight * error * error
        chosen = series, np.nan_to_num(sums, nan=np.inf).argmin(1)
        best = np.column_stack([rate[chosen] for rate in rates.values()])
        spacing, moves = spacing / 2, _grid([(0, -1, 1)] * len(names))
    return best, sums[chosen]


def error_growth(rates: Mapping[str, float], cycle: int, horizon: int) -> Floats:
    """How the standard error grows with the horizon (Hyndman et al. 2008, table 6.1)."""
    steps = np.arange(1, horizon)
    trend = rates.get(TREND, 0) * np.cumsum(rates.get(DAMPING, 1.0) ** steps)
    season = rates.get(SEASON, 0) * (steps % max(cycle, 1) == 0)
    return np.asarray(np.sqrt(np.cumsum(np.append(1, (rates[LEVEL] * (1 + trend) + season) ** 2))))


def _grid(axes: Iterable[Iterable[float]]) -> Floats:
    return np.array(list(product(*axes)), dtype=float)
