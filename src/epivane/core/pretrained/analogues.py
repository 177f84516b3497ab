"""Features that say what followed moments like this one: in earlier seasons, or at any time."""

import numpy as np

from epivane.core.arrays import Floats, Ints, or_else
from epivane.core.periods import Period
from epivane.core.pretrained.channel import Channel, mean, median
from epivane.core.pretrained.windows import at

_SEASONS = np.arange(10)
_STRETCH = np.array([-8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 13])
_SO_FAR = slice(np.count_nonzero(_STRETCH <= 0))
_NEAREST = 10
_PERIOD_BITS = 0x3FF


def seasons_so_far(own: Channel, panel: Channel, period: Period) -> tuple[list[Floats], Floats]:
    """How earlier seasons ran around this phase, and how like the present each was.

    The likeness is by (season, row), and is highest for recent seasons that ran as this one has.
    """
    now, channels = len(own.raw) - 1, (own, panel)
    phases = now - np.round((_SEASONS + 1) * period.cycle).astype(int)[:, None]
    levels = [at(each.smooth, phases) for each in channels]
    stretches = [
        at(each.raw, phases[:, None] + _STRETCH[:, None]) - level[:, None]
        for each, level in zip(channels, levels, strict=True)
    ]
    typical = [mean(each) for each in stretches]
    present = [each.raw[now + _STRETCH[_SO_FAR]] for each in channels]
    gaps = [np.abs(then[:, _SO_FAR] - x) for then, x in zip(stretches, present, strict=True)]
    unlike = mean(np.hstack(np.broadcast_arrays(*gaps)).swapaxes(0, 1)) + 0.2 * np.abs(levels[0])
    likeness = or_else(np.exp(-2 * unlike / (mean(unlike) + 0.02)))
    likeness *= 0.9 ** _SEASONS[:, None].astype(np.float32)
    summaries = [
        *(each[0] for each in stretches),
        stretches[0][1],
        *typical,
        mean(np.abs(stretches[0] - typical[0])),
        *(each[:3] / 2 for each in levels),
        *(median(each) / 2 for each in levels),
        np.isnan(levels[0]),
        unlike[:3],
        *(mean(np.abs(usual[_SO_FAR] - x)) for usual, x in zip(typical, present, strict=True)),
    ]
    return summaries, likeness


def seasons_ahead(
    own: Channel, panel: Channel, likeness: Floats, horizons: Ints, period: Period
) -> list[Floats]:
    """For each horizon, the same phase of earlier seasons, and the change that led to it."""
    now = len(own.raw) - 1
    back = np.ceil((horizons - 0.5) / period.cycle) + _SEASONS[:, None, None]
    origins = now - np.round(back * period.cycle).astype(int)
    targets = origins + horizons
    # How far a trailing mean must be moved for a period to lie within it.
    centre = 3 if period is Period.DAY else 1
    found = []
    for channel in (own, panel):
        values = at(channel.raw, targets)
        around = at(channel.smooth, np.minimum(targets + centre, now))
        changes = values - at(channel.smooth, origins)
        # The weekday effect, for days; otherwise how far the period stood out from its neighbours.
        effects = (values - around)[:5]
        typical, effect = mean(changes), median(effects)
        found += [
            changes[:2],
            typical,
            mean(changes, likeness[:, None]),
            values[0] / 2,
            mean(values[:3]) / 2,
            median(values) / 2,
            effects[:2],
            effect,
        ]
        if channel is own:
            zeros = are_zero(values[:4], own.level)
            found += [
                median(changes),
                mean(np.abs(changes - typical)),
                mean(np.abs(effects - effect)),
                values[1] / 2,
                np.fmax.reduce(values) / 2,
                np.fmin.reduce(values) / 2,
                mean(around) / 2,
                zeros[0],
                mean(zeros),
                np.isnan(changes[0]),
            ]
    return found


def analogues(own: Channel, horizons: Ints, period: Period) -> list[Floats]:
    """What followed the past moments that had the present level and run-up, whatever the season."""
    smooth, stride = own.smooth, 4 if period is Period.DAY else 1
    lags, skipped = np.array([1, 2, 4, 7, 11]) * stride, 6 * stride
    first, end = int(lags[-1]), len(smooth) - skipped
    then = smooth[first:end]
    distance, gap = 0.5 * then**2, np.empty_like(then)
    for lag in lags:
        np.subtract(smooth[first - lag : end - lag], then, out=gap)
        gap -= smooth[-1 - lag]
        distance += np.square(gap, out=gap)
    distance, back = _nearest(np.fmin(distance, np.inf, out=distance)[::-1])
    moments = np.where(np.isfinite(distance), end - 1 - back, -(10**6))[:, None]
    changes = at(own.raw, moments + horizons) - at(smooth, moments)
    typical = mean(changes, 1 / (distance[:, None] + 0.05))
    return [typical, mean(np.abs(changes - typical)), np.exp(-distance.mean(0) / 2)]


def are_zero(values: Floats, level: Floats) -> Floats:
    """1 for no cases, 0 for some, and NaN for no report."""
    return np.asarray((values + level < 1e-3) + 0 * values)


def _nearest(distance: Floats) -> tuple[Floats, Ints]:
    """The least distances of each row, with their positions; the first of any that tie.

    Positive floats sort as their bits do. With the position in the last bits, a plain partition
    does the work of `argpartition`, several times as fast.
    """
    keys = distance.view(np.int32) & ~_PERIOD_BITS
    keys |= np.arange(len(keys), dtype=np.int32)[:, None]
    least = np.partition(np.ascontiguousarray(keys.T), _NEAREST)[:, :_NEAREST]
    least = np.ascontiguousarray(np.sort(least).T)
    return (least & ~_PERIOD_BITS).view(np.float32), least & _PERIOD_BITS
