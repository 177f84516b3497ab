"""Exponential smoothing of a level, a damped trend and a season."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from epivane.core.arrays import Floats, blocks
from epivane.core.messages.message import Message
from epivane.core.model.contract import State, Tables
from epivane.core.model.local import Series
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.models.classical import regression
from epivane.models.classical.arima_orders import information, normal_likelihood
from epivane.models.classical.regression import ErrorModel
from epivane.models.classical.smoothing import (
    DAMPING,
    LEVEL,
    SEASON,
    TREND,
    best_rates,
    error_growth,
    smoothed,
)
from epivane.models.idle import unused_covariates
from epivane.models.tails import ThinTailed

_FEWEST_CYCLES = 3
_RATES = {"none": [LEVEL], "linear": [LEVEL, TREND], "damped": [LEVEL, TREND, DAMPING]}
# The periods after which a value counts half for the rates, and the years for the season's shape.
_RATES_HALF_LIFE = {Period.DAY: 210, Period.WEEK: 60, Period.MONTH: 45}
_SEASON_HALF_LIFE = 2


@dataclass(frozen=True, kw_only=True)
class HoltWinters(ErrorModel, ThinTailed):
    """Holt-Winters smoothing: a level, a damped trend and a season."""

    name = "holt-winters"
    instant = True
    fewest_periods = 4
    # Its intervals are wide enough, and need only be kept from exploding.
    widening = 0

    trend: Literal["auto", "damped", "linear", "none"] = setting(
        "auto", "Auto keeps a damped trend if AICc favours it.", search=("auto", "damped", "none")
    )
    season: bool = setting(True, "Whether there is a season.")
    harmonics: int = setting(
        2,
        "Fourier pairs in the year; 0 smooths each week or month on its own.",
        low=0,
        search=(0, 6),
    )
    weighting: Literal["recent", "equal"] = setting(
        "recent", "Favour recent years and trust a season as far as it holds, or fit all alike."
    )

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from super().idle_settings(panel, horizon)
        yield from unused_covariates(self, panel)
        yield from self.idle_season(panel, self.season, self.harmonics)
        period, count = panel.calendar.period, self.fitted_range(panel).n_periods
        fewest = _FEWEST_CYCLES * round(period.cycle)
        if self.season and (period is Period.DAY or not self.harmonics) and count < fewest:
            yield regression.no_season(self, count, fewest)

    def fit_series(self, series: Series) -> State:
        """All but the rates, which are found for every series together."""
        series = self.recent(series)
        values, cycle = self.scaled(series.values), round(series.calendar.period.cycle)
        waves = _waves(series, regression.yearly_pairs(series, self.harmonics * self.season))
        sizes = self._wave_sizes(values, waves[: len(values)], series.calendar.period)
        has_states = series.calendar.period is Period.DAY or not self.harmonics
        cycle *= self.season and has_states and len(values) >= _FEWEST_CYCLES * cycle
        values = values - waves[: len(values)] @ sizes
        level, season = _start(values, cycle)
        deviations = values - level - np.resize(season, len(values))
        return {"waves": sizes, "cycle": cycle, "deviations": deviations}

    def fit_together(self, states: Sequence[State], period: Period) -> None:
        for cycle in {state["cycle"] for state in states}:
            alike = [state for state in states if state["cycle"] == cycle]
            for block in blocks(len(alike), 100 * max(cycle, 4)):
                self._find_rates(alike[block], cycle, period)

    def forecast_series(self, state: State, series: Series) -> Floats:
        series, rates, cycle = self.recent(series), state["rates"], state["cycle"]
        errors, level, trend, season = self._smooth(state, series)
        damped = np.cumsum(rates.get(DAMPING, 1.0) ** np.arange(1, series.horizon + 1))
        mean = level[-1] + damped * trend[-1] + season[len(errors) :]
        return self.quantiles(mean, error_growth(rates, cycle, series.horizon), errors)

    def explain_series(self, state: State, series: Series) -> Tables:
        series = self.recent(series)
        _, level, trend, season = self._smooth(state, series)
        components = {"level": level, "trend": trend, "season": season[: len(level)]}
        rates = np.array(list(state["rates"].values()))
        return {
            "parameters": regression.parameter_table(list(state["rates"]), rates, rates * np.nan),
            "diagnostics": regression.statistic_table({"AICc": state["AICc"]}),
            "components": regression.component_table(series.dates, components),
        }

    def _weights(self, count: int, half_life: float) -> Floats:
        ages = np.arange(count)[::-1] * (self.weighting == "recent")
        return np.asarray(0.5 ** (ages / half_life))

    def _wave_sizes(self, values: Floats, waves: Floats, period: Period) -> Floats:
        # Differencing removes the wandering level, which would otherwise bias the waves.
        roots = self._weights(len(values), _SEASON_HALF_LIFE * period.per_year) ** 0.5
        steps = np.diff(waves, axis=0) * roots[1:, None]
        sizes: Floats = np.linalg.lstsq(steps, np.diff(values) * roots[1:])[0]
        if self.weighting == "equal" or not len(sizes):
            return sizes
        # Epidemics come early, late or not at all, so a season counts as far as it has held.
        lag = round(period.per_year / 4)
        seen, due = ((x[lag:] - x[:-lag]) * roots[lag:] for x in (values, waves @ sizes))
        likeness = seen @ due / np.sqrt((seen @ seen) * (due @ due) + 1e-300)
        return np.asarray(sizes * np.sqrt(max(likeness, 0)))

    def _find_rates(self, states: Sequence[State], cycle: int, period: Period) -> None:
        """Give each state the trend that AICc favours, with its rates."""
        counts = [len(state["deviations"]) for state in states]
        deviations = np.zeros((max(counts), len(states)))
        for at, (state, count) in enumerate(zip(states, counts, strict=True)):
            deviations[-count:, at] = state.pop("deviations")
        weights = self._weights(len(deviations), _RATES_HALF_LIFE[period])
        for trend in ("none", "damped") if self.trend == "auto" else (self.trend,):
            names = _RATES[trend] + [SEASON] * (cycle > 0)
            found = zip(states, counts, *best_rates(deviations, weights, names, cycle), strict=True)
            for state, count, rates, squares in found:
                likelihood = normal_likelihood(squares / weights[-count:].sum(), count)
                criterion = information("aicc", likelihood, len(names) + 2, count)
                if "AICc" not in state or criterion < state["AICc"]:
                    named = dict(zip(names, rates.tolist(), strict=True))
                    state.update(trend=trend, rates=named, AICc=criterion)

    def _smooth(self, state: State, series: Series) -> tuple[Floats, Floats, Floats, Floats]:
        """By period: the errors, the level, the trend, and the season on through the horizon."""
        waves, count = _waves(series, len(state["waves"]) // 2) @ state["waves"], len(series.values)
        values, cycle = self.scaled(series.values) - waves[:count], state["cycle"]
        first_level, first_season = _start(values, cycle)
        usual = np.resize(first_season, len(waves))
        steps = smoothed((values - first_level - usual[:count]).tolist(), state["rates"], cycle)
        errors, level, trend, season = map(np.array, zip(*steps, strict=True))
        season = np.append(season, np.resize(season[-len(first_season) :], series.horizon))
        return errors, first_level + level, trend, usual + season + waves


def _waves(series: Series, pairs: int) -> Floats:
    dates = regression.all_dates(series)
    return regression.as_matrix(regression.fourier_terms(dates, pairs), len(dates))


def _start(values: Floats, cycle: int) -> tuple[float, Floats]:
    """The first level and season come from the data, so the rates are all there is to keep."""
    if not cycle:
        return values[0], np.zeros(1)
    first = values[: min(len(values) // cycle, 2 * _FEWEST_CYCLES) * cycle].reshape(-1, cycle)
    return first[0].mean(), (first - first.mean(1, keepdims=True)).mean(0)
