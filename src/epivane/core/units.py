"""One size for every rate, so that its unit changes no forecast and no score.

Models and scores work on log(1 + x), which is a log only for numbers of the size of counts.
"""

from dataclasses import replace

import numpy as np

from epivane.core.arrays import Floats, mean_observed
from epivane.core.panel import Panel

_MEAN_OF_RATES, _SPARSE = 60, 0.03


def as_counts(values: Floats, is_rate: bool) -> tuple[Floats, float]:
    """One target's values at the size of counts, and the factor that put them there."""
    mean = float(mean_observed(values, axis=None)) if is_rate else 0
    factor = min(_MEAN_OF_RATES / mean, _per_case(values)) if mean > 0 else 1.0
    return (values if factor == 1 else values * factor), factor


def _per_case(rates: Floats) -> float:
    """Where most places have zeros, the least rate above them is that of one case."""
    least = np.where(rates > 0, rates, np.inf).min(-1)
    is_sparse = (rates == 0).sum(-1) > _SPARSE * (~np.isnan(rates)).sum(-1)
    usual = float(np.median(np.where(is_sparse, least, 0)[np.isfinite(least)]))
    return 1 / usual if usual else np.inf


def rate_factors(panel: Panel) -> dict[str, float]:
    """By name, the factor of `as_counts` for each target that is a rate."""
    rates = {target.name: at for at, target in enumerate(panel.targets) if target.kind == "rate"}
    return {name: as_counts(panel.cube[:, at], True)[1] for name, at in rates.items()}


def series_factors(panel: Panel, factors: dict[str, float] | None = None) -> Floats:
    """By series, what to multiply by before a log: `log_wis(grid * factor, seen * factor)`."""
    factors = rate_factors(panel) if factors is None else factors
    return np.tile([factors.get(each.name, 1.0) for each in panel.targets], len(panel.locations))


def rescaled(panel: Panel, factors: dict[str, float]) -> Panel:
    """With each target's values, in every version, multiplied by its factor."""
    if not factors:
        return panel
    by, revisions = series_factors(panel, factors), panel.revisions
    targets = (
        replace(each, bound=each.bound and each.bound * factors.get(each.name, 1.0))
        for each in panel.targets
    )
    return replace(
        panel,
        targets=tuple(targets),
        values=panel.values * by[:, None],
        opening=None if panel.opening is None else panel.opening * by,
        revisions=revisions
        and replace(revisions, previous=revisions.previous * by[revisions.series]),
    )
