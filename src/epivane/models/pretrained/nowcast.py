"""Correcting the latest periods by how much earlier versions were later revised."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, mean_observed, median_observed
from epivane.core.panel import Panel
from epivane.core.periods import Period

_VERSIONS = 10
_LAGS = {Period.DAY: 21, Period.WEEK: 6, Period.MONTH: 4}
# A location's own record counts for half once it has this many revisions.
_SHRINKAGE = 3
# Below this count, a revision says more about chance than about the reporting.
_SMALLEST = 5


@dataclass(frozen=True)
class Nowcast:
    """`factors` (series, period) multiply the last few values; `doubt` is their log error."""

    factors: Floats
    doubt: Floats

    def corrected(self, values: Floats) -> Floats:
        lags = self.factors.shape[1]
        return np.hstack([values[:, :-lags], values[:, -lags:] * self.factors])


def nowcast(panel: Panel) -> Nowcast | None:
    """For one target's series; None unless there are earlier versions to learn from."""
    if panel.revisions is None:
        return None
    reaches = panel.revisions.reaches
    earlier = (reaches >= 0) & (reaches < panel.n_periods - 1)
    # Several versions may reach one period. The first shows it at its least complete.
    reaches, first = np.unique(reaches[earlier], return_index=True)
    versions, reaches = panel.revisions.versions[earlier][first][-_VERSIONS:], reaches[-_VERSIONS:]
    if not len(versions):
        return None
    lags = min(_LAGS[panel.calendar.period], panel.n_periods)
    revisions = [
        _log_revisions(panel, version, reach, lags)
        for version, reach in zip(versions.tolist(), reaches.tolist(), strict=True)
    ]
    # What an old version's value has grown to is itself still growing, unless it is old enough.
    # So the lags are solved from the oldest, each adding what later lags are known to bring.
    to_come = np.zeros((panel.n_series, lags + 1))
    ages = panel.n_periods - 1 - reaches
    totals = np.stack(revisions, -1, dtype=float)
    for lag in reversed(range(lags)):
        totals[:, lag] += to_come[:, np.minimum(lag + ages, lags)]
        whole = totals[:, lag]
        to_come[:, lag] = _shrunk(median_observed(whole), whole, median_observed(whole.ravel()))
    misses = np.minimum(np.abs(totals[:, 0] - to_come[:, :1]), 0.7)
    doubt = _shrunk(mean_observed(misses), misses, mean_observed(misses, axis=None))
    return Nowcast(np.exp(np.clip(to_come[:, lags - 1 :: -1], -0.7, 1.6)), doubt)


def _log_revisions(panel: Panel, version: dt.date, reach: int, lags: int) -> Floats:
    """Log of the present value over that in a version, by (series, periods before its last)."""
    count = min(2 * lags, reach + 1)
    recent = panel.since(reach + 1 - count)
    then = recent.until(count - 1, as_of=version).values
    now = recent.values[:, :count]
    with np.errstate(invalid="ignore", divide="ignore"):
        logs = np.where((now >= _SMALLEST) & (then >= 0), np.log((now + 1) / (then + 1)), np.nan)
    logs = np.pad(logs[:, ::-1], ((0, 0), (0, 2 * lags - count)), constant_values=np.nan)
    # A change that settled periods share, such as a new case definition, will not come again.
    return np.asarray(logs[:, :lags] - np.nan_to_num(median_observed(logs[:, lags:]))[:, None])


def _shrunk(own: Floats, evidence: Floats, pooled: Floats) -> Floats:
    count = (~np.isnan(evidence)).sum(-1)
    trust = count / (count + _SHRINKAGE)
    return np.asarray(trust * np.nan_to_num(own) + (1 - trust) * np.nan_to_num(pooled))
