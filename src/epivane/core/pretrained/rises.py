"""Sustained rises: where a forecast matters most, and where it is apt to call the turn early."""

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.core.periods import Period
from epivane.core.pretrained.windows import Windows

_SMALLEST = 20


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
