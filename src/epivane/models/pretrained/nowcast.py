"""Correcting the latest periods by how much earlier versions were later revised."""

import datetime as dt
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, mean_observed, median_observed
from epivane.core.panel import Panel

_VERSIONS = 10
_LAGS = 3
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
    earlier = np.flatnonzero(panel.revisions.reaches < panel.n_periods - 1)
    # Several versions may reach one period. The first shows it at its least complete.
    reaches, first = np.unique(panel.revisions.reaches[earlier], return_index=True)
    usable = reaches >= _LAGS - 1
    versions = panel.revisions.versions[earlier][first][usable][-_VERSIONS:]
    if len(versions) < 2:
        return None
    revisions = [
        _log_revisions(panel, version, reach)
        for version, reach in zip(
            versions.tolist(), reaches[usable][-_VERSIONS:].tolist(), strict=True
        )
    ]
    by_version = np.stack(revisions, -1)
    typical = _shrunk(median_observed(by_version), by_version, _pooled_median(by_version))
    misses = np.minimum(np.abs(by_version - typical[..., None]), 0.7)[:, -1:]
    doubt = _shrunk(mean_observed(misses), misses, mean_observed(misses, axis=(0, 2)))
    return Nowcast(np.exp(np.clip(typical, -0.7, 1.6)), doubt[:, 0])


def _log_revisions(panel: Panel, version: dt.date, reach: int) -> Floats:
    """Log of the present value over that in a version, for the version's last periods."""
    recent = panel.since(reach + 1 - _LAGS)
    then = recent.until(_LAGS - 1, as_of=version).values
    now = recent.values[:, :_LAGS]
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where((now >= _SMALLEST) & (then >= 0), np.log((now + 1) / (then + 1)), np.nan)


def _pooled_median(by_version: Floats) -> Floats:
    return median_observed(by_version.swapaxes(0, 1).reshape(by_version.shape[1], -1))


def _shrunk(own: Floats, evidence: Floats, pooled: Floats) -> Floats:
    count = (~np.isnan(evidence)).sum(-1)
    trust = count / (count + _SHRINKAGE)
    return np.asarray(trust * np.nan_to_num(own) + (1 - trust) * np.nan_to_num(pooled))
