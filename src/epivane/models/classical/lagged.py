"""Covariates in a model of one series: at which lags they enter, and on what scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from epivane.core.arrays import Floats, interpolate
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, State
from epivane.core.model.local import Series
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.models.classical import regression
from epivane.models.classical.regression import StatisticalModel
from epivane.models.covariates import EVENT, UsesCovariates, require
from epivane.models.idle import if_changed

_LAGS_TRIED = {Period.DAY: 28, Period.WEEK: 16, Period.MONTH: 6}
_MOST_LAGS, _OWN_LAGS, _PERIODS_PER_LAG_TRIED = 3, 2, 4


@dataclass(frozen=True, kw_only=True)
class CovariateModel(StatisticalModel, UsesCovariates):
    """A statistical model that also regresses on covariates."""

    covariate_lag: int | None = setting(
        None, "The one lag of every covariate; none to leave it to covariate_lags.", low=0
    )
    covariate_lags: Literal["auto"] | tuple[int, ...] | None = setting(
        "auto",
        "Lags of each covariate: auto to choose up to three, or none for the shortest that spans "
        "the horizon.",
        low=0,
    )

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        return super().learn(self.with_regressors(panel, horizon), horizon, seed)

    def each_fitted(self, step: Any, fitted: Fitted, panel: Panel, label: Any) -> list[Any]:
        return super().each_fitted(step, fitted, self.with_regressors(panel, fitted.horizon), label)

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from super().idle_settings(panel, horizon)
        if not (panel.covariates if self.covariates == "all" else self.covariates):
            none = Message("idle.no_covariates", "There are no covariates.")
            yield from if_changed(self, "covariate_lag", "covariate_lags", because=none)
        elif self.covariate_lag is not None:
            fixed = Message("idle.lag_given", "covariate_lag takes its place.")
            yield from if_changed(self, "covariate_lags", because=fixed)

    def covariate_recipe(self, series: Series) -> State:
        """The lags, mean and spread of each covariate that varies, for `window`."""
        series = self.recent(series)
        recipe, count = {}, len(series.values)
        for name, values in series.covariates.items():
            known = np.flatnonzero(~np.isnan(values))
            past = values[known[known < count]]
            if name == series.target.name or not (len(past) and np.ptp(past) > 0):
                continue
            if name.endswith(EVENT):
                recipe[name] = {"lags": [0], "mean": 0.0, "sd": 1.0}
                continue
            unknown_steps = count + series.horizon - 1 - int(known[-1])
            lags = self._lags(series, values, min(max(unknown_steps, 0), series.horizon))
            recipe[name] = {"lags": lags, "mean": float(past.mean()), "sd": float(past.std())}
        return recipe

    def window(self, series: Series, recipe: State) -> Series:
        """The periods to fit: the recent ones whose lagged covariates are known, or else half."""
        count = len(series.values)
        longest = max((lag for terms in recipe.values() for lag in terms["lags"]), default=0)
        lagged = with_lagged_covariates(series, recipe)
        return self.recent(regression.last_periods(lagged, count - min(longest, count // 2)))

    def _lags(self, series: Series, covariate: Floats, shortest: int) -> list[int]:
        if self.covariate_lag is not None:
            return [self.covariate_lag]
        if self.covariate_lags != "auto":
            return sorted(set(self.covariate_lags or [shortest]))
        spare = (len(series.values) - shortest) // _PERIODS_PER_LAG_TRIED - _MOST_LAGS - _OWN_LAGS
        tried = range(shortest, shortest + min(_LAGS_TRIED[series.calendar.period], spare) + 1)
        if len(tried) < 2:
            return [shortest]
        waves = regression.fourier_terms(series.dates, regression.yearly_pairs(series, 2))
        season = regression.as_matrix(waves, len(series.values))
        helpful = helpful_lags(self.scaled(series.values), season, interpolate(covariate), tried)
        return helpful or [shortest]


def helpful_lags(
    values: Floats, season: Floats, covariate: Floats, tried: Sequence[int]
) -> list[int]:
    """Forward selection beside the series' own past and its season.

    The criterion is the extended BIC (Chen and Chen 2008), which charges for every lag tried.
    """
    periods = np.arange(max(tried[-1], _OWN_LAGS), len(values))
    own = values[periods[:, None] - np.arange(1, _OWN_LAGS + 1)]
    design = np.column_stack([np.ones(len(periods)), own, season[periods]])
    lagged = covariate[np.minimum(periods[:, None] - np.array(tried), len(covariate) - 1)]
    both = np.column_stack([values[periods], (lagged - lagged.mean()) / (lagged.std() or 1)])
    penalty, chosen = np.log(len(periods)) + 2 * np.log(len(tried)), list[int]()
    while len(chosen) < _MOST_LAGS:
        left = both - design @ np.linalg.lstsq(design, both)[0]
        sizes = (left**2).sum(0) + 1e-9
        explained = (left[:, 0] @ left[:, 1:]) ** 2 / (sizes[0] * sizes[1:])
        best = int(explained.argmax())
        if explained[best] < -np.expm1(-penalty / len(periods)):
            break
        chosen.append(tried[best])
        design = np.column_stack([design, both[:, 1 + best]])
    return sorted(chosen)


def with_lagged_covariates(series: Series, recipe: State) -> Series:
    """With standardised regressors as its covariates. Where one is unknown, its nearest is held."""
    require(list(recipe), list(series.covariates))
    periods, columns = np.arange(len(series.values) + series.horizon), {}
    for name, terms in recipe.items():
        values = np.nan_to_num((interpolate(series.covariates[name]) - terms["mean"]) / terms["sd"])
        for lag in terms["lags"]:
            heading = name if name.endswith(EVENT) else f"{name} (lag {lag})"
            columns[heading] = values[np.clip(periods - lag, 0, len(values) - 1)]
    return replace(series, covariates=columns)
