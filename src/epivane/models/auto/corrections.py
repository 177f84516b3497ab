"""Corrections to the network's quantiles, kept if they help on origins they were not fitted to.

Arrays are on log(1 + count), by (origin, location, horizon[, level or regressor]).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, mean_observed
from epivane.core.quantiles import MEDIAN, deviation
from epivane.core.scores import wis

FEWEST_ORIGINS = 16
_FOLDS = 4
_BLOCKS = 8
# A gain must be both worth having and this many standard errors from nothing.
_SMALLEST_GAIN = 0.01
_CLEARNESS = 2.0
_PENALTY = 6.0
_STRETCHES = np.geomspace(0.5, 2, 15)


@dataclass(frozen=True)
class Trial:
    """A correction's `weights`, the share of log WIS that it saved, and its held-out quantiles."""

    weights: Floats
    gain: float
    is_clear: bool
    logs: Floats


def shifted(logs: Floats, regressors: Floats, weights: Floats) -> Floats:
    """Quantiles moved by a regression whose weights are by (horizon, regressor)."""
    return np.asarray(
        logs + (np.clip((regressors * weights).sum(-1), -2, 2) * _moves(logs))[..., None]
    )


def stretched(logs: Floats, factor: Floats | float) -> Floats:
    median = logs[..., MEDIAN, None]
    return np.asarray(median + factor * (logs - median))


def try_shift(logs: Floats, observed: Floats, regressors: Floats, origins: Ints) -> Trial:
    errors = np.clip((observed - logs[..., MEDIAN]) / _spread(logs), -2, 2) * _spread(logs)
    regressors = np.broadcast_to(regressors, (*observed.shape, regressors.shape[-1]))

    def fit(rows: Bools) -> Floats:
        seen = ~np.isnan(errors[rows])
        return _ridge(
            regressors[rows] * (seen * _moves(logs[rows]))[..., None], np.nan_to_num(errors[rows])
        )

    return _try(
        logs, observed, origins, fit, lambda rows, w: shifted(logs[rows], regressors[rows], w)
    )


def try_stretch(logs: Floats, observed: Floats, origins: Ints) -> Trial:
    losses = np.array([_losses(stretched(logs, factor), observed) for factor in _STRETCHES])

    def fit(rows: Bools) -> Floats:
        return np.asarray(_STRETCHES[losses[:, rows].sum(1).argmin()] ** 0.8)

    return _try(logs, observed, origins, fit, lambda rows, factor: stretched(logs[rows], factor))


def _try(
    logs: Floats,
    observed: Floats,
    origins: Ints,
    fit: Callable[[Bools], Floats],
    apply: Callable[[Bools, Floats], Floats],
) -> Trial:
    """Cross-validate over runs of origins, leaving out those whose horizons overlap the run's."""
    held_out, reach = logs.copy(), min(observed.shape[-1], np.ptp(origins) // 8)
    for fold in np.array_split(origins, _FOLDS):
        apart = (origins <= fold[0] - max(reach, 1)) | (origins >= fold[-1] + max(reach, 1))
        inside = np.isin(origins, fold)
        held_out[inside] = apply(inside, fit(apart))
    before = _losses(logs, observed)
    saved = np.array(
        [block.sum() for block in np.array_split(before - _losses(held_out, observed), _BLOCKS)]
    )
    gain = float(saved.sum() / (before.sum() + 1e-9))
    is_clear = (
        gain > _SMALLEST_GAIN and saved.mean() > _CLEARNESS * saved.std(ddof=1) / _BLOCKS**0.5
    )
    return Trial(fit(np.ones(len(origins), bool)), gain, bool(is_clear), held_out)


def _ridge(regressors: Floats, errors: Floats) -> Floats:
    """Weights for each horizon. The penalty counts origins, since locations share their luck."""
    count = errors.shape[0] * errors.shape[1]
    by_horizon = regressors.reshape(count, *regressors.shape[2:]).transpose(1, 2, 0)
    moments = by_horizon @ by_horizon.swapaxes(1, 2) / count
    sizes = np.einsum("hii->hi", moments).mean(1)[:, None, None] + 1e-9
    penalty = _PENALTY / len(errors) * sizes * np.eye(moments.shape[-1])
    products = by_horizon @ errors.reshape(count, -1).T[..., None] / count
    return np.asarray(np.linalg.solve(moments + penalty, products)[..., 0])


def _losses(logs: Floats, observed: Floats) -> Floats:
    return np.nan_to_num(mean_observed(wis(np.maximum(logs, 0), observed), axis=(1, 2)))


def _spread(logs: Floats) -> Floats:
    return deviation(logs) + 0.02


def _moves(logs: Floats) -> Floats:
    """How fully a shift applies: the weather gives no cases to a place with none in sight."""
    return np.asarray(np.clip(logs[..., -4], 0, 1))
