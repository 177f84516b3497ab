"""The two forecasts that any useful model must beat."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, Ints, median_observed
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Model, Prediction, State, failed
from epivane.core.model.flat import flat_quantiles
from epivane.core.model.intervals import around, error_sizes
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.quantiles import from_log
from epivane.models.idle import if_changed, unused_covariates


@dataclass(frozen=True, kw_only=True)
class Flat(Model):
    """The last value, with the spread of past changes: the baseline of the forecast hubs."""

    name = "flat"
    instant = True

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        return {}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        return Prediction(flat_quantiles(panel.values, fitted.horizon))


@dataclass(frozen=True, kw_only=True)
class Seasonal(Model):
    """The median of the same period in earlier years (for days, in earlier weeks)."""

    name = "seasonal"
    instant = True
    needs_incidence = True

    seasons: int = setting(5, "Earlier seasons to take the median of.", low=1, search=(1, 10))

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        return {}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        cycle, end = panel.calendar.period.cycle, panel.n_periods
        point = same_period(panel.values, end + np.arange(fitted.horizon), end, cycle, self.seasons)
        # Each recent period, forecast from the seasons before it, gives an out-of-sample error.
        recent = np.arange(max(0, end - round(3 * cycle)), end)
        earlier = same_period(panel.values, recent, recent, cycle, self.seasons)
        sizes = error_sizes(earlier.T[..., None], panel.values[:, recent].T[..., None])
        unseen = np.flatnonzero(np.isnan(point).any(1))
        why = Message("seasonal.unseen", "The same period was not reported in any earlier season.")
        return Prediction(around(point, sizes), failures=failed(unseen, why))

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from unused_covariates(self, panel)
        if panel.n_periods // panel.calendar.period.cycle <= min(self.seasons, Seasonal.seasons):
            fewer = Message("idle.few_seasons", "The data has no further seasons to take.")
            yield from if_changed(self, "seasons", because=fewer)


def same_period(
    values: Floats, periods: Ints, before: int | Ints, cycle: float, seasons: int = Seasonal.seasons
) -> Floats:
    """By series and the periods' own shape, the median of the latest seasons `before` a period."""
    nearest = np.floor((periods - before + 0.5) / cycle) + 1
    back = nearest[..., None] + np.arange(seasons)
    sources = periods[..., None] - np.round(back * cycle).astype(int)
    same = np.where(sources >= 0, values[:, np.maximum(sources, 0)], np.nan)
    return from_log(median_observed(np.log1p(same)))
