"""Scores of quantile forecasts. Each takes (…, level) and (…); NaN where nothing was seen."""

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.quantiles import LEVELS


def wis(grid: Floats, observed: Floats) -> Floats:
    """The weighted interval score: the mean over the levels of twice the pinball loss."""
    excess = observed[..., None] - grid
    return np.asarray(2 * np.maximum(LEVELS * excess, (LEVELS - 1) * excess).mean(-1))


def log_wis(grid: Floats, observed: Floats) -> Floats:
    """WIS on log(1 + x), which weighs large and small places alike."""
    return wis(np.log1p(grid, dtype=float), np.log1p(observed))


def covered(grid: Floats, observed: Floats, width: float) -> Floats:
    """1 where the central interval of this width, such as 0.95, holds the observation; else 0."""
    (lower,) = np.flatnonzero(np.isclose(LEVELS, (1 - width) / 2))
    inside = (grid[..., lower] <= observed) & (observed <= grid[..., -1 - lower])
    return np.where(np.isnan(observed), np.nan, inside)
