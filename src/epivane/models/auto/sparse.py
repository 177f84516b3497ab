"""The means of counts that are nearly always zero, which 23 quantiles are too coarse to hold.

One place hardly shows the difference, but a total of hundreds would be far too low or too high.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from epivane.core.arrays import Floats, Ints, blocks, mean_observed
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS
from epivane.models.pretrained import Pretrained

_FEWEST_PLACES, _LOOK_BACK = 8, 52
# The share of all outcomes that each quantile stands for.
_MASSES = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])
_CENTRAL = slice(2, -2)


@dataclass(frozen=True)
class SparseMeans:
    """Each target's sparse series are forecast as one, which is shared out by their `own` means.

    That waits until it is called for, since a back-test draws no paths.
    """

    network: Pretrained
    own: Floats
    pools: list[tuple[Ints, Panel]]

    @classmethod
    def of(cls, network: Pretrained, panel: Panel, unrounded: Floats) -> Self:
        usual = mean_observed(panel.values[:, -_LOOK_BACK:])
        is_sparse = panel.is_count & (usual < 1) & ~np.isnan(panel.values[:, -1])
        pools, count = list[tuple[Ints, Panel]](), len(panel.targets)
        for at, target in enumerate(panel.targets):
            rows = np.flatnonzero(is_sparse[at::count]) * count + at
            if len(rows) >= _FEWEST_PLACES:
                total = _sum(panel.values, rows)[None]
                if panel.doubt is not None:
                    hidden = _beyond_medians(panel.values[rows], panel.doubt[rows])
                    total[0, -len(hidden) :] += hidden
                pools.append((rows, Panel(panel.calendar, panel.locations[:1], (target,), total)))
        return cls(network, unrounded @ _MASSES + 1e-9, pools)

    def __call__(self) -> Floats:
        """By (series, horizon); NaN from a mean of 1, which quantiles show well enough."""
        means: Floats = np.full(self.own.shape, np.nan)
        for rows, pool in self.pools:
            whole = self.network.quantiles(pool, means.shape[1])[0, :, _CENTRAL].mean(-1)
            means[rows] = self.own[rows] * whole / self.own[rows].sum(0)
        return np.where(means < 1, means, np.nan)


def _sum(values: Floats, rows: Ints) -> Floats:
    """By period, as if those that did not report were like the others."""
    cases, reports = np.zeros((2, values.shape[1]))
    for block in blocks(len(rows), values.shape[1]):
        part = values[rows[block]]
        cases += np.nansum(part, axis=0)
        reports += (~np.isnan(part)).sum(0)
    return np.asarray(len(rows) * cases / np.where(reports, reports, np.nan))


def _beyond_medians(values: Floats, doubt: Floats) -> Floats:
    """By latest period, the cases to come that a nowcast's medians of 0 or 1 leave out.

    All of such a median's `doubt` is the chance of a case more, times the step in its log.
    """
    medians = values[:, -doubt.shape[1] :]
    chances = doubt[:, ::-1][:, -medians.shape[1] :] / np.log1p(1 / (medians + 1))
    return np.asarray(np.nansum(chances * (medians <= 1), axis=0))
