"""A window of logs, measured from its recent level."""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, or_else
from epivane.core.periods import Period
from epivane.core.pretrained.windows import smoothed

_SMOOTHING = {Period.DAY: 7, Period.WEEK: 2, Period.MONTH: 2}


@dataclass(frozen=True)
class Channel:
    """`raw` and `smooth` are by (period, row), less the `level`: the last smooth value."""

    raw: Floats
    smooth: Floats
    level: Floats

    @classmethod
    def of(cls, logs: Floats, period: Period) -> "Channel":
        smooth = smoothed(logs, _SMOOTHING[period])
        level = smooth[-1].copy()
        silent = np.flatnonzero(np.isnan(level))
        back = np.isnan(smooth[::-1, silent]).argmin(0)
        level[silent] = or_else(smooth[-1 - back, silent])
        smooth -= level
        return cls(logs - level, smooth, level)


def mean(values: Floats, weights: Floats | None = None) -> Floats:
    """Along a first axis of up to 255, of what is not missing; with weights, 0 where nothing is."""
    seen = values == values
    # Twice as fast as `where`, which cannot be vectorised.
    filled = np.fmax(values, 0) + np.fmin(values, 0)
    if weights is not None:
        return np.asarray((filled * weights).sum(0) / ((seen * weights).sum(0) + 1e-9))
    with np.errstate(invalid="ignore"):
        return np.asarray(filled.sum(0) / seen.view(np.uint8).sum(0, dtype=np.uint8))


def median(values: Floats) -> Floats:
    """Along the first axis, of what is not missing."""
    ordered, count = np.sort(values, 0), (values == values).sum(0)
    cells = np.arange(count.size).reshape(count.shape)
    low, high = (
        ordered.take(rank * count.size + cells)
        for rank in (np.maximum(count - 1, 0) // 2, count // 2)
    )
    return np.asarray((low + high) / 2)
