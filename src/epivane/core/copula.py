"""Joint draws from quantiles, through a Gaussian copula over periods and series."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epivane.core.arrays import THREAD_CELLS, Floats, blocks
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS, at_scores
from epivane.core.work.seeds import derive_seed
from epivane.core.work.workers import run_threads

R = TypeVar("R")

# The concentration of the beta distribution that each path's `shared` is drawn from.
_STEADINESS = 4.0
_FRESH_SCORES, _FEWEST_FRESH = 1_000_000, 64
# A draw is looked up among this many values, within this many standard deviations.
_STEPS, _FARTHEST = 256, 4
# A count of this size shares half as much of its error as a large one.
_HALF_SHARED = 4


@dataclass(frozen=True)
class Dependence:
    """The Gaussian copula that joins a forecast's quantiles into paths.

    Errors at horizons i ≤ j correlate by `lasting` · (i / j) ^ `fading`; 1 and 0.5 make a random
    walk. Errors of two series at one horizon correlate by `shared` on average. That varies from
    path to path, since places mostly err each in its own way, and now and then all together.
    """

    lasting: float = 0.85
    fading: float = 0.35
    shared: float = 0.25

    def across_horizons(self, horizon: int) -> Floats:
        steps = np.arange(1, horizon + 1)
        ratio = np.minimum.outer(steps, steps) / np.maximum.outer(steps, steps)
        return np.asarray(self.lasting * ratio**self.fading + (1 - self.lasting) * np.eye(horizon))


def over_draws(
    work: Callable[[slice, Floats], R],
    panel: Panel,
    grid: Floats,
    dependence: Dependence,
    seed: int,
    count: int,
    means: Floats | None = None,
) -> list[R]:
    """What `work` makes of each slice of the series and its draws (series, period, draw).

    They are in float32. Counts are whole, and shares within their bounds. `means` are as a
    Forecast's.
    """
    horizon, usual = grid.shape[1], dependence.shared
    rng = np.random.default_rng(derive_seed(seed, "paths", panel.last_date))
    mixing = np.linalg.cholesky(dependence.across_horizons(horizon)).astype(np.float32)
    together, apart = (max(_STEADINESS * share, 1e-9) for share in (usual, 1 - usual))
    shared = rng.beta(together, apart, count).astype(np.float32)
    common = mixing @ rng.standard_normal((horizon, count), np.float32)
    whole, bounds = panel.is_count[:, None, None], panel.bounds[:, None, None]
    per_score = _STEPS / (2 * _FARTHEST)
    own_scores = _own_scores(rng, mixing, len(grid), count)

    def worked(rows: slice) -> R:
        scores = own_scores(rows)
        values = np.maximum(np.tensordot(grid[rows].astype(np.float32), _reading(), 1), 0)
        if np.isfinite(bounds[rows]).any():
            np.minimum(values, bounds[rows], out=values)
        np.rint(values, out=values, where=True if whole[rows].all() else whole[rows])
        if means is not None:
            _give_means(values, means[rows])
        # What chance alone gives a small count is no other place's.
        sizes = grid[rows].mean((1, 2), keepdims=True, dtype=np.float32)
        own_share = shared * np.where(whole[rows], sizes / (sizes + _HALF_SHARED), 1)
        scores *= per_score * np.sqrt(1 - own_share)
        scores += per_score * np.sqrt(own_share) * common
        scores += _STEPS / 2
        steps = np.clip(scores, 0, _STEPS - 1, out=scores).astype(np.intp)
        steps += np.arange(0, values.size, _STEPS).reshape(-1, horizon, 1)
        return work(rows, values.take(steps))

    chunks = list(blocks(len(grid), horizon * count, THREAD_CELLS))
    return run_threads(worked, chunks, Message("progress.forecasting", "Forecasting"))


def _give_means(values: Floats, means: Floats) -> None:
    """Set the chance of any case, in values by (…, step), so that they have these means."""
    if not (is_given := ~np.isnan(means)).any():
        return
    own, beyond = values[is_given], _beyond()
    chances = beyond - np.append(beyond[1:], 0)
    if_any = np.maximum((own @ chances + 1e-6) / ((own > 0) @ chances + 1e-6), 1)
    values[is_given] = np.maximum(own, 1) * (
        beyond - chances / 2 < (means[is_given] / if_any)[:, None]
    )


def _own_scores(
    rng: np.random.Generator, mixing: Floats, series: int, count: int
) -> Callable[[slice], Floats]:
    """Normal scores that correlate across periods but not series, by (series, period, draw).

    Random numbers cost more than all the rest. So after the first series, each takes a stretch of
    theirs, from a random start and with a random sign.
    """
    horizon = len(mixing)
    fresh = min(series, max(_FRESH_SCORES // (horizon * count), _FEWEST_FRESH))
    first = mixing @ rng.standard_normal((fresh, horizon, count), np.float32)
    if series == fresh:
        return first.__getitem__
    stretches = sliding_window_view(np.hstack([*first, *-first]), count, axis=1).swapaxes(0, 1)
    later = (rng.random(series - fresh) * len(stretches)).astype(int)
    starts = np.append(count * np.arange(fresh), later)
    return lambda rows: stretches[starts[rows]]


@cache
def _beyond() -> Floats:
    """The chance of each step or a later one."""
    edges = np.linspace(-_FARTHEST, _FARTHEST, _STEPS, endpoint=False)
    return np.array([1, *(NormalDist().cdf(-edge) for edge in edges[1:])], np.float32)


@cache
def _reading() -> Floats:
    """The matrix that reads quantiles at evenly spaced normal scores."""
    scores = (np.arange(_STEPS) + 0.5) * 2 * _FARTHEST / _STEPS - _FARTHEST
    # The offset keeps the weights, which are negative beyond the outer levels, from being cut off.
    return (at_scores(np.eye(len(LEVELS)) + 10, scores) - 10).astype(np.float32)
