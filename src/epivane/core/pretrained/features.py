"""The network's inputs, for training and forecasting alike, relative to a recent level."""

import math
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, Ints, or_else
from epivane.core.periods import Period
from epivane.core.pretrained.analogues import analogues, are_zero, seasons_ahead, seasons_so_far
from epivane.core.pretrained.channel import Channel, mean
from epivane.core.pretrained.momentum import momentum
from epivane.core.pretrained.network import holidays
from epivane.core.pretrained.windows import UNKNOWN, Windows, shared

LONGEST_HORIZON = {Period.DAY: 120, Period.WEEK: 130, Period.MONTH: 36}
"""The network was trained this far ahead. Past it, only the season moves on."""

INPUTS = 440, 44
"""How many features there are of the past, and of each horizon."""

_RANKS = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1])
_SPANS = (13, 52, 208)


@dataclass(frozen=True)
class Inputs:
    """`level` by row, `past` by (row, feature), and `ahead` by (row, horizon, feature)."""

    level: Floats
    roughness: Floats
    past: Floats
    ahead: Floats


def features(windows: Windows, horizons: Ints) -> Inputs:
    """The inputs for forecasting these horizons (row, horizon) of each window."""
    period, shape, horizons = windows.period, horizons.T.shape, shared(horizons.T)
    own, total, panel = (Channel.of(x, period) for x in (windows.own, windows.total, windows.mean))
    roughness = or_else(mean(np.abs(_steps(own.raw[-15:]))), 0.3)
    season_features, likeness = seasons_so_far(own, panel, period)
    logs, means = (each.smooth if period is Period.DAY else each.raw for each in (own, panel))
    moves, moves_ahead = momentum(windows.laws, logs, means, horizons, period)
    # New inputs go last, where weights of an earlier format are given zeros for them.
    past = [
        *_recent(own, total, panel, roughness, period),
        *_long_view(own, total, panel),
        *season_features,
        *_setting(windows, own.level, roughness),
        8 * windows.doubt[1:],
        *moves,
        *(f(turns * 2 * np.pi * windows.phase) / 2 for turns in (1, 2) for f in (np.sin, np.cos)),
    ]
    ahead = [
        *seasons_ahead(own, panel, likeness, horizons, period),
        *analogues(own, horizons, period),
        *_target_date(windows, horizons),
        moves_ahead,
    ]
    # Small moves are told apart better when large ones are compressed.
    compressed = np.arcsinh(2 * _joined(past, shape[1:])) / 1.5
    return Inputs(own.level, roughness, compressed.T, _joined(ahead, shape).T)


def _recent(
    own: Channel, total: Channel, panel: Channel, roughness: Floats, period: Period
) -> list[Floats]:
    stride = 2 if period is Period.DAY else 1
    return [
        own.raw[-36:],
        np.isnan(own.raw[-36:]),
        _steps(own.raw[-15:]) / (roughness + 0.05) / 2,
        *(each.raw[-16:] for each in (total, panel)),
        *(3 * _steps(each.raw[-9:]) for each in (total, panel)),
        *(4 * _steps(each.smooth[-1 - 12 * stride :: stride]) for each in (own, total, panel)),
    ]


def _long_view(own: Channel, total: Channel, panel: Channel) -> list[Floats]:
    blocks, panel_blocks = (
        mean(each.smooth[-208:].reshape(26, 8, -1).swapaxes(0, 1)[1::2]) for each in (own, panel)
    )
    ordered = own.raw.T.copy()
    ordered.sort()
    count = (own.raw == own.raw).sum(0, dtype=np.int16)
    ranks = (_RANKS * np.maximum(count - 1, 0)[:, None]).astype(int)
    # How far the series moves over each lag tells noise from trend, and yearly from biennial.
    year = own.raw[-160:]
    moves = [mean(np.abs(year[lag:] - year[:-lag])) for lag in (1, 2, 4, 7, 12, 24, 52, 104)]
    zeros = are_zero(own.raw[-52:], own.level)
    seasons = [each.smooth[-span:] for each in (own, total) for span in _SPANS]
    return [
        blocks / 2,
        np.isnan(blocks[::2]),
        panel_blocks[-14:] / 2,
        np.take_along_axis(ordered, ranks, 1).T / 2,
        (own.raw < 0).sum(0, dtype=np.int16) / np.maximum(count, 1),
        np.log1p(count) / 3,
        np.log(np.stack(moves) + 0.03) / 2 + 0.5,
        zeros[-8:],
        *(mean(zeros[-span:]) for span in (14, 52)),
        *(np.fmax.reduce(stretch) / 2 for stretch in seasons),
        *(np.fmin.reduce(stretch) / 2 for stretch in seasons),
        # The cases of the wave so far, as periods at the present level, hint at spent susceptibles.
        *(np.log(np.fmax(np.exp(stretch), 0).mean(0) + 0.01) / 2 for stretch in seasons),
    ]


def _setting(windows: Windows, level: Floats, roughness: Floats) -> list[Floats]:
    kind = [*(windows.period is period for period in Period), windows.is_rate]
    return [
        np.array(kind)[:, None],
        level / 3 - 1,
        2 * np.exp(-level / 2),
        np.log(roughness + 0.03) / 2 + 0.5,
        windows.crowd,
        windows.doubt[0] != UNKNOWN,
        8 * np.maximum(windows.doubt[0], 0),
        *holidays(windows.phase),
    ]


def _target_date(windows: Windows, horizons: Ints) -> list[Floats]:
    period = windows.period
    steps = np.minimum(horizons, LONGEST_HORIZON[period]).astype(np.float32)
    phase = windows.phase + (horizons / period.per_year).astype(np.float32)
    return [np.log(steps) - 1.5, 2 / steps, np.tanh(steps / 12), *holidays(phase)]


def _steps(values: Floats) -> Floats:
    return values[1:] - values[:-1]


def _joined(parts: list[Floats], shape: tuple[int, ...]) -> Floats:
    """By (feature, *shape). A part is one feature, or has more axes for several."""
    sizes = [math.prod(part.shape[: -len(shape)]) for part in parts]
    joined, start = np.empty((sum(sizes), *shape), np.float32), 0
    for part, size in zip(parts, sizes, strict=True):
        joined[start : start + size] = part.reshape(size, *part.shape[-len(shape) :])
        start += size
    joined[np.isnan(joined)] = 0
    return np.asarray(np.clip(joined, -8, 8, out=joined))
