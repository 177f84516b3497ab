"""How the errors of past forecasts went together, across horizons and locations."""

from dataclasses import replace
from itertools import product

import numpy as np

from epivane.core.arrays import Floats, mean_observed, or_else
from epivane.core.copula import Dependence
from epivane.core.panel import Panel
from epivane.core.quantiles import MEDIAN, normal_scores

# The usual dependence is worth this many origins, and this many past forecasts.
_PRIOR_ORIGINS = 6
_PRIOR_FORECASTS = 30
_SMALLEST_MEDIAN = np.log1p(2)
# Of the error that has been each place's own, the parts that are taken to be shared now.
_ALWAYS_SHARED, _SHARED_IN_STEP = 0.15, 0.7


def estimate_dependence(logs: Floats, observed: Floats) -> Dependence:
    """From quantiles and observations as logs, by (origin, location, horizon[, level])."""
    scores, usual = _scores(logs, observed), Dependence()
    seen = ~np.isnan(scores)
    filled = np.where(seen, scores, 0)
    # Totals are made mostly of the large places, so their dependence is what counts.
    sizes = seen * np.exp(logs[..., MEDIAN] / 2)
    sizes /= sizes.sum(1, keepdims=True) + 1e-9
    together = ((sizes * filled).sum(1) ** 2 - ((sizes * filled) ** 2).sum(1)).sum()
    pairs = sizes.sum(1) ** 2 - (sizes**2).sum(1)
    origins = float((pairs > 1e-6).any(1).sum())
    shared = together / (pairs.sum() * np.nan_to_num(mean_observed(scores**2, None)) + 1e-9)
    shared = (origins * shared + _PRIOR_ORIGINS * usual.shared) / (origins + _PRIOR_ORIGINS)
    lasting, fading = _across_horizons(filled.reshape(-1, scores.shape[-1]), usual)
    return Dependence(lasting, fading, float(np.clip(shared, 0, 0.9)))


def at_present(dependence: Dependence, panel: Panel) -> Dependence:
    """Past errors are mostly of quiet times. Places that move in step are also missed together."""
    days = panel.calendar.period.stride
    recent = np.pad(or_else(panel.values[:, -3 * days :]), ((0, 0), (3 * days, 0)))[:, -3 * days :]
    logs = np.log1p(recent.reshape(len(recent), 3, days).sum(-1))
    growth, sizes = logs[:, -1] - logs[:, 0], np.exp(logs[:, -1] / 2)
    in_step = np.average(growth, weights=sizes) ** 2 / (np.average(growth**2, weights=sizes) + 0.02)
    more = _ALWAYS_SHARED + _SHARED_IN_STEP * float(in_step)
    return replace(dependence, shared=dependence.shared + more * (1 - dependence.shared))


def _scores(logs: Floats, observed: Floats) -> Floats:
    """Where each observation fell among its quantiles, as a normal score."""
    knots = normal_scores()
    below = np.clip((logs < observed[..., None]).sum(-1) - 1, 0, len(knots) - 2)
    low, high = (np.take_along_axis(logs, (below + up)[..., None], -1)[..., 0] for up in (0, 1))
    scores = knots[below] + np.diff(knots)[below] * (observed - low) / (high - low + 1e-9)
    return np.where(logs[..., MEDIAN] > _SMALLEST_MEDIAN, np.clip(scores, -3, 3), np.nan)


def _across_horizons(scores: Floats, usual: Dependence) -> tuple[float, float]:
    scores = scores[:, :30]
    horizon = scores.shape[1]
    if horizon == 1:
        return usual.lasting, usual.fading
    moments = scores.T @ scores + _PRIOR_FORECASTS * usual.across_horizons(horizon)
    correlations = moments / np.sqrt(np.outer(moments.diagonal(), moments.diagonal()))
    lasting, fading = np.array(list(product(np.arange(0, 1, 0.03), np.arange(0, 1, 0.05)))).T
    steps = np.arange(1, horizon + 1)
    earlier, later = np.triu_indices(horizon, 1)
    fits = lasting[:, None] * (steps[earlier] / steps[later]) ** fading[:, None]
    best = ((fits - correlations[earlier, later]) ** 2).sum(1).argmin()
    return float(lasting[best]), float(fading[best])
