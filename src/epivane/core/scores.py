"""Scores of forecasts. Those of quantiles take (…, level) and (…); NaN where nothing was seen."""

from collections.abc import Callable

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.quantiles import LEVELS

Sums = Callable[[str], Floats]
"""The sum, over some forecasts, of the term of `point_terms` that has this name."""

WsmWeights = tuple[float, float, float]
"""Of 1 − R², MAPE and NRMSE."""

WSM_WEIGHTS: WsmWeights = (0.5, 0.25, 0.25)


def wis(grid: Floats, observed: Floats, levels: Floats = LEVELS) -> Floats:
    """The weighted interval score: the mean over the levels of twice the pinball loss."""
    excess = observed[..., None] - grid
    above = np.einsum("...l,...l->...", np.maximum(excess, 0), levels)
    below = np.einsum("...l,...l->...", np.minimum(excess, 0, out=excess), levels - 1)
    return np.asarray(2 * (above + below) / excess.shape[-1])


def log_wis(grid: Floats, observed: Floats, levels: Floats = LEVELS) -> Floats:
    """WIS on log(1 + x), which weighs large and small places alike.

    Multiply rates by their `units.series_factors` first.
    """
    return wis(np.log1p(grid, dtype=float), np.log1p(observed), levels)


def covered(grid: Floats, observed: Floats, width: float) -> Floats:
    """1 where the central interval of this width, such as 0.95, holds the observation; else 0."""
    (lower,) = np.flatnonzero(np.isclose(LEVELS, (1 - width) / 2))
    inside = (grid[..., lower] <= observed) & (observed <= grid[..., -1 - lower])
    return np.where(np.isnan(observed), np.nan, inside)


def wis_parts(grid: Floats, observed: Floats, levels: Floats = LEVELS) -> dict[str, Floats]:
    """What WIS charges for width, for being too high and for being too low. They sum to it."""
    median = _median(grid, levels)
    # Had the median come true, only the width would be charged.
    dispersion = np.where(np.isnan(observed), np.nan, wis(grid, median, levels))
    miss = np.maximum(wis(grid, observed, levels) - dispersion, 0)
    return {
        "dispersion": dispersion,
        "overprediction": miss * (observed < median),
        "underprediction": miss * (observed > median),
    }


def bias(grid: Floats, observed: Floats, levels: Floats = LEVELS) -> Floats:
    """From −1, every quantile too low, to 1, every quantile too high; 0 if the median came true."""
    padded = np.concatenate([[0], levels, [1]])
    highest_below = padded[(grid <= observed[..., None]).sum(-1)]
    lowest_above = padded[(grid < observed[..., None]).sum(-1) + 1]
    side = np.sign(observed - _median(grid, levels))
    return np.asarray(np.abs(side) * (1 - 2 * np.where(side < 0, highest_below, lowest_above)))


def _median(grid: Floats, levels: Floats) -> Floats:
    """Between its neighbours, if it is not among the levels."""
    position = np.interp(0.5, levels, np.arange(len(levels)))
    below, beyond = divmod(round(float(position), 9), 1)
    lower = grid[..., int(below)]
    return lower + beyond * (grid[..., int(below) + 1] - lower) if beyond else lower


def point_terms(point: Floats, observed: Floats, typical: Floats) -> dict[str, Floats]:
    """Each forecast's terms. Every point score is a function of their sums over one series.

    `typical` is any one of that series' observations: it keeps R² exact on large running totals.
    """
    error, positive = np.abs(point - observed), observed > 0
    return {
        "count": np.ones_like(error),
        "positive": positive * 1.0,
        "error": error,
        "error²": error**2,
        "relative error": np.divide(error, observed, out=np.zeros_like(error), where=positive),
        "observed²": observed**2,
        "offset": observed - typical,
        "offset²": (observed - typical) ** 2,
    }


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN, without a warning, where the bottom is not positive."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def mae(sums: Sums) -> Floats:
    return ratio(sums("error"), sums("count"))


def mse(sums: Sums) -> Floats:
    return ratio(sums("error²"), sums("count"))


def rmse(sums: Sums) -> Floats:
    return np.sqrt(mse(sums))


def mape(sums: Sums) -> Floats:
    """As a fraction, without the periods in which zero was observed."""
    return ratio(sums("relative error"), sums("positive"))


def nrmse(sums: Sums) -> Floats:
    """RMSE over the root of the mean squared observation."""
    return np.sqrt(ratio(sums("error²"), sums("observed²")))


def r2(sums: Sums) -> Floats:
    """NaN where the observations do not vary."""
    variation = sums("offset²") - ratio(sums("offset") ** 2, sums("count"))
    beyond_rounding = variation > 1e-12 * sums("offset²")
    return 1 - ratio(sums("error²"), variation * beyond_rounding)


def wsm_parts(sums: Sums) -> Floats:
    """1 − R², MAPE and NRMSE, along a new last axis."""
    return np.stack([1 - r2(sums), mape(sums), nrmse(sums)], axis=-1)


def wsm(sums: Sums, weights: WsmWeights = WSM_WEIGHTS) -> Floats:
    """The weighted sum model, which joins three scores into one."""
    return np.asarray((wsm_parts(sums) * weights).sum(-1))
