"""The quantile levels that every forecast holds, and how to read between them."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from epivane.core.arrays import Floats
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message

LEVELS: Floats = np.array([0.01, 0.025, *(step / 20 for step in range(1, 20)), 0.975, 0.99])
MEDIAN = len(LEVELS) // 2
INTERVALS = {"lower_95": 0.025, "lower_50": 0.25, "upper_50": 0.75, "upper_95": 0.975}


def normal_scores(levels: ArrayLike = LEVELS) -> Floats:
    """The standard normal's quantiles."""
    return np.array([NormalDist().inv_cdf(level) for level in np.ravel(levels)])


def at_scores(grid: Floats, scores: Floats) -> Floats:
    """Read quantiles (…, 23) at normal scores (…, n), linearly within and past the outer levels."""
    knots = normal_scores().astype(grid.dtype)
    scores = np.broadcast_to(scores, (*grid.shape[:-1], scores.shape[-1]))
    below = np.clip(np.searchsorted(knots, scores, side="right") - 1, 0, len(knots) - 2)
    slopes = np.diff(grid) / np.diff(knots)
    rise = np.take_along_axis(slopes, below, -1) * (scores - knots[below])
    return np.asarray(np.maximum(np.take_along_axis(grid, below, -1) + rise, 0))


def at_levels(grid: Floats, levels: Sequence[float]) -> Floats:
    """Read quantiles (…, 23) at any levels."""
    if not all(0 < level < 1 for level in levels):
        raise SettingError(
            Message(
                "quantiles.outside",
                "Quantile levels must lie between 0 and 1, not {levels}.",
                levels=list(levels),
            )
        )
    return at_scores(grid, normal_scores(levels))


def mixture(first: Floats, second: Floats, chance: float) -> Floats:
    """Quantiles (…, 23) of what follows `first` with some chance, and otherwise `second`."""
    counts = round(200 * chance), round(200 * (1 - chance))
    evenly = (normal_scores((np.arange(count) + 0.5) / count) for count in counts)
    return of_draws(np.concatenate(list(map(at_scores, (first, second), evenly)), -1), LEVELS)


def of_draws(draws: Floats, levels: Floats | Sequence[float]) -> Floats:
    """Quantiles along the last axis that are themselves draws, so that counts stay whole."""
    ranks = np.rint(np.multiply(levels, draws.shape[-1] - 1)).astype(int)
    return np.sort(draws)[..., ranks].astype(float)


def deviation(grid: Floats) -> Floats:
    """The standard deviation of a normal distribution with the same 80% interval."""
    return np.asarray((grid[..., -4] - grid[..., 3]) / 2.56)


def from_log(log_values: Floats) -> Floats:
    """Undo log(1 + x) without overflow."""
    return np.asarray(np.expm1(np.clip(log_values, 0, 40)))
