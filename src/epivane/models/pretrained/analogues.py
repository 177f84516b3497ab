"""Features that say what followed moments like this one: in earlier seasons, or at any time."""

import numpy as np

from epivane.core.arrays import Floats, Ints, mean_observed, median_observed
from epivane.core.periods import Period
from epivane.models.pretrained.windows import MEAN, OWN

_SEASONS = 10
_STRETCH = np.array([-8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 13])
_NOW = int(np.flatnonzero(_STRETCH == 0)[0])
_NEAREST = 10


def seasons_so_far(raw: Floats, smooth: Floats, period: Period) -> tuple[list[Floats], Floats]:
    """How earlier seasons ran around this phase, and how like the present each was.

    The likeness is by (row, season), and is highest for recent seasons that ran as this one has.
    """
    now = raw.shape[-1] - 1
    phases = now - np.round(np.arange(1, _SEASONS + 1) * period.cycle).astype(int)
    positions = phases + _STRETCH[:, None]
    levels = smooth[:, ::MEAN, phases]
    values = np.where(positions <= now, raw[:, ::MEAN, np.minimum(positions, now)], np.nan)
    stretches = values - levels[:, :, None]
    present = raw[:, ::MEAN, now + _STRETCH[: _NOW + 1], None]
    unlike = mean_observed(np.abs(stretches[:, :, : _NOW + 1] - present), axis=(1, 2))
    unlike += 0.2 * np.abs(levels[:, OWN])
    likeness = np.nan_to_num(np.exp(-2 * unlike / (mean_observed(unlike)[:, None] + 0.02)))
    likeness *= 0.9 ** np.arange(_SEASONS, dtype=np.float32)
    typical = mean_observed(stretches)
    summaries = [
        stretches[..., 0],
        stretches[:, OWN, :, 1],
        typical,
        mean_observed(np.abs(stretches[:, OWN] - typical[:, OWN, :, None])),
        levels[..., :3] / 2,
        median_observed(levels) / 2,
        np.isnan(levels[:, OWN]).astype(np.float32),
        unlike[:, :3],
        mean_observed(np.abs(typical[..., : _NOW + 1] - present[..., 0])),
    ]
    return summaries, likeness


def seasons_ahead(
    raw: Floats, smooth: Floats, level: Floats, likeness: Floats, horizons: Ints, period: Period
) -> list[Floats]:
    """For each horizon, the same phase of earlier seasons, and the change that led to it."""
    now = raw.shape[-1] - 1
    nearest = np.ceil((horizons - 0.5) / period.cycle)[..., None]
    origins = now - np.round((nearest + np.arange(_SEASONS)) * period.cycle).astype(int)
    targets = origins + horizons[..., None]
    found = []
    for channel in (OWN, MEAN):
        values = _at(raw[:, channel], targets)
        around = _at(smooth[:, channel], np.minimum(targets + _centre(period), now))
        changes = values - _at(smooth[:, channel], origins)
        # The weekday effect, for days; otherwise how far the period stood out from its neighbours.
        effects = values - around
        typical = mean_observed(changes)
        found += [
            changes[..., :2],
            typical,
            _weighted(changes, likeness[:, None]),
            values[..., 0] / 2,
            mean_observed(values[..., :3]) / 2,
            median_observed(values) / 2,
            effects[..., :2],
            median_observed(effects[..., :5]),
        ]
        if channel == OWN:
            zeros = np.where(np.isnan(values), np.nan, values + level[:, None, None] < 1e-3)
            found += [
                median_observed(changes),
                mean_observed(np.abs(changes - typical[..., None])),
                mean_observed(np.abs(effects[..., :5] - found[-1][..., None])),
                values[..., 1] / 2,
                np.fmax.reduce(values, axis=-1) / 2,
                np.fmin.reduce(values, axis=-1) / 2,
                mean_observed(around) / 2,
                zeros[..., 0],
                mean_observed(zeros[..., :4]),
                np.isnan(changes[..., 0]).astype(np.float32),
            ]
    return found


def analogues(own: Floats, smooth: Floats, horizons: Ints, period: Period) -> list[Floats]:
    """What followed the past moments that had the present level and run-up, whatever the season."""
    stride = 4 if period is Period.DAY else 1
    lags, skipped = np.array([1, 2, 4, 7, 11]) * stride, 6 * stride
    first, end = int(lags[-1]), smooth.shape[1] - skipped
    then = smooth[:, first:end]
    distance = 0.5 * then**2
    for lag in lags:
        distance += (smooth[:, first - lag : end - lag] - then - smooth[:, -1 - lag, None]) ** 2
    distance[np.isnan(distance)] = np.inf
    nearest = np.argpartition(distance, _NEAREST)[:, :_NEAREST]
    distance = np.take_along_axis(distance, nearest, 1)
    moments = np.where(np.isfinite(distance), nearest + first, -(10**6))[:, None]
    changes = _at(own, moments + horizons[..., None]) - _at(smooth, moments)
    typical = _weighted(changes, 1 / (distance[:, None] + 0.05))
    closeness = np.exp(-distance.mean(1, keepdims=True) / 2)
    return [
        typical,
        mean_observed(np.abs(changes - typical[..., None])),
        np.broadcast_to(closeness, horizons.shape),
    ]


def _centre(period: Period) -> int:
    """How far a trailing mean must be moved for a period to lie within it."""
    return 3 if period is Period.DAY else 1


def _at(values: Floats, positions: Ints) -> Floats:
    """Each row's values at its own positions (row, …); NaN outside the window."""
    inside = (positions >= 0) & (positions < values.shape[1])
    picked = np.take_along_axis(values, (positions * inside).reshape(len(values), -1), 1)
    return np.where(inside, picked.reshape(positions.shape), np.nan)


def _weighted(values: Floats, weights: Floats) -> Floats:
    seen = ~np.isnan(values)
    total = np.where(seen, values * weights, 0).sum(-1)
    return np.asarray(total / ((seen * weights).sum(-1) + 1e-9))
