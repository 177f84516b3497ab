"""Models whose behaviour is known."""

from dataclasses import dataclass

import numpy as np

import epivane
from epivane.core.errors import ModelError
from epivane.core.quantiles import normal_scores


@dataclass(frozen=True, kw_only=True)
class Mean(epivane.LocalModel):
    """The mean of the series, times a factor. It can be told to fail, or to add noise."""

    name = "mean"

    factor: float = 1.0
    noise: float = 0.0
    stream: int = 0
    fails_at: tuple[str, ...] = ()

    def fit_series(self, series):
        if series.location.id in self.fails_at:
            raise ModelError("It was told to.")
        return {"mean": float(series.values.mean())}

    def forecast_series(self, state, series):
        wobble = np.random.default_rng([series.seed, self.stream]).normal(0, self.noise)
        centre = state["mean"] * self.factor + wobble
        return np.tile(centre + centre**0.5 * normal_scores(), (series.horizon, 1))


def noise(series=3, periods=120, seed=0):
    """Counts that their mean forecasts far better than their last value does."""
    return np.random.default_rng(seed).poisson(100, (series, periods)).astype(float)
