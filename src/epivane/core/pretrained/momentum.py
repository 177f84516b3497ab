"""How moves have carried on in this panel: regressions over all its locations, up to an origin.

One disease's rises run on for months, and another's turn at once. A single series seldom shows
which, but its panel does.
"""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, Ints, mean_observed, or_else
from epivane.core.periods import Period

MOST_PLACES = 64
_PENALTIES = (0.3, 1.0)


@dataclass(frozen=True)
class _Scales:
    """In periods: the `lags` between which growth is measured, the `horizons` that are regressed,
    and the half-lives of a long and a short memory."""

    lags: tuple[int, ...]
    horizons: tuple[int, ...]
    memories: tuple[int, int]
    season: int | None


_SCALES = {
    Period.DAY: _Scales((0, 3, 7, 14, 28), (4, 9, 16), (80, 14), None),
    Period.WEEK: _Scales((0, 1, 2, 4, 8), (1, 3, 6), (150, 5), 52),
    Period.MONTH: _Scales((0, 1, 2, 3, 6), (1, 3, 6), (70, 5), 12),
}


def laws(logs: Floats, mean: Floats, origins: Ints, period: Period) -> Floats:
    """By (origin, memory, horizon): the coefficients, then the errors' size and the evidence.

    `logs` is by (location, period), for up to `MOST_PLACES`, and `mean` is the panel's by period.
    """
    scales = _SCALES[period]
    first = max(int(origins.min()) - 4 * scales.memories[0], 0)
    times = np.arange(first, origins.max() + 1)
    weights = np.sqrt(or_else(1 - 20 / (np.exp(logs[:, times]) + 19))).T[..., None]
    signs = _signs(logs, mean[None], times, scales).swapaxes(0, 1) * weights
    later = _at(logs, times[:, None] + np.array(scales.horizons)) - logs[:, times, None]
    changes = np.clip(or_else(later), -2.5, 2.5).swapaxes(0, 1) * weights
    columns = np.concatenate([signs, changes, weights], -1)
    moments = (columns.swapaxes(1, 2) @ columns).astype(float)
    count, found = signs.shape[-1], []
    # The change over a horizon is known only from that many periods before the origin.
    known = origins[:, None] - np.array(scales.horizons) - first
    own = count + np.arange(len(scales.horizons))
    prior = np.zeros((*known.shape, count, 1))
    for memory, penalty in zip(scales.memories, _PENALTIES, strict=True):
        sums = _remembered(moments, memory)[np.maximum(known, 0)] * (known >= 0)[..., None, None]
        gram, evidence = sums[..., :count, :count], sums[..., -1, -1]
        products = sums[:, own - count, own, :count][..., None]
        fitted = np.linalg.solve(gram + penalty * np.eye(count), products + penalty * prior)
        explained = (fitted * (2 * products - gram @ fitted)).sum((-2, -1))
        error = np.sqrt((np.abs(sums[:, own - count, own, own] - explained) + 0.3) / (evidence + 3))
        found.append(np.concatenate([fitted[..., 0], np.stack([error, evidence], -1)], -1))
        prior = fitted
    return np.stack(found, 1).astype(np.float32)


def momentum(
    learned: Floats, logs: Floats, mean: Floats, horizons: Ints, period: Period
) -> tuple[list[Floats], Floats]:
    """Features of the past and of each horizon, for windows and their `laws`; rows come last."""
    scales = _SCALES[period]
    signs = _signs(logs.T, mean.T, np.array([len(logs) - 1]), scales)[:, 0].T
    coefficients, errors = learned[:, :, :-2], np.log(learned[:, :, -2] + 0.02)
    changes = (coefficients * signs).sum(2)
    by_horizon = np.stack(
        np.broadcast_arrays(
            changes[0], changes[1] - changes[0], errors[0] + 1, errors[1] - errors[0]
        ),
        1,
    )
    anchors = np.arange(len(scales.horizons))
    steps = np.interp(horizons, scales.horizons, anchors)
    nearness = np.maximum(1 - np.abs(steps - anchors[:, None, None]), 0).astype(np.float32)
    past = [
        by_horizon,
        coefficients[0, :2, :6],
        coefficients[1, 1, :6] - coefficients[0, 1, :6],
        np.log1p(learned[:, 0, -1]) / 3,
    ]
    return past, (by_horizon[:, :, None] * nearness[:, None]).sum(0)


def _signs(logs: Floats, mean: Floats, times: Ints, scales: _Scales) -> Floats:
    """The regressors, by (location, time, regressor)."""
    lags = np.array(scales.lags)
    own, panel = (_at(each, times[:, None] - lags) for each in (logs, mean))
    growth = -np.diff(own) / np.sqrt(np.diff(lags) / lags[1]).astype(np.float32)
    usual = mean_observed(_at(logs, times[:, None] - lags[-1] * np.arange(1, 7)))
    year_ago = times - (scales.season or logs.shape[1])
    parts = [
        *np.moveaxis(growth, -1, 0),
        np.maximum(own[..., 0] - own[..., 3], 0) / 2,
        (own[..., 0] - usual) / 4,
        panel[..., 0] - panel[..., 1],
        (panel[..., 1] - panel[..., 3]) / 2,
        (_at(logs, year_ago + lags[2]) - _at(logs, year_ago - 1)) / 2,
        np.array(0.15, np.float32),
    ]
    return np.clip(or_else(np.stack(np.broadcast_arrays(*parts), -1)), -1.5, 1.5)


def _at(values: Floats, times: Ints) -> Floats:
    inside = (times >= 0) & (times < values.shape[1])
    return np.where(inside, values[:, times * inside], np.nan)


def _remembered(moments: Floats, half_life: int) -> Floats:
    """Running sums along the first axis that forget."""
    gains = np.exp2((np.arange(len(moments)) - len(moments) / 2) / half_life)[:, None, None]
    return np.asarray(np.cumsum(moments * gains, 0) / gains)
