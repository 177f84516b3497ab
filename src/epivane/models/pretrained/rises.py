"""Sustained rises: where a forecast matters most, and where it is apt to call the turn early."""

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.core.periods import Period
from epivane.models.pretrained.windows import Windows

_SMALLEST = 20
# In standard deviations. On held-out sources, the networks' median was too low in 53% to 55% of
# daily and weekly rises, but not in monthly ones.
_LIFT = 0.15


def is_rising(counts: Floats, period: Period) -> Bools:
    """By row, whether it ends in three rises in a row that double a count of 20 or more.

    Days are summed to weeks.
    """
    days = 7 if period is Period.DAY else 1
    if counts.shape[1] < 4 * days:
        return np.zeros(len(counts), dtype=bool)
    last = counts[:, -4 * days :].reshape(len(counts), 4, days).sum(-1)
    doubled = (last[:, 0] >= _SMALLEST) & (last[:, -1] >= 2 * last[:, 0])
    return np.asarray(doubled & (np.diff(last) > 0).all(1))


def ends_in_rise(windows: Windows) -> Bools:
    return is_rising(np.expm1(windows.own[-28:].T), windows.period)


def lifted(logs: Floats, windows: Windows) -> Floats:
    """Quantiles (row, horizon, level), raised in a rise as far as the panel shares it."""
    if windows.period is Period.MONTH:
        return logs
    lift = _LIFT * ends_in_rise(windows) * np.maximum(windows.crowd[3], 0)
    deviations = (logs[..., -4] - logs[..., 3]) / 2.56
    return np.asarray(logs + (lift[:, None] * deviations)[..., None])
