"""The base of models that treat each series on its own."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import polars as pl

from epivane.core.arrays import Dates, Floats, interpolate
from epivane.core.errors import ModelError, reason
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Model, State, Tables
from epivane.core.model.prediction import NOTHING_REPORTED, Prediction, Reason
from epivane.core.panel import Location, Panel, Target
from epivane.core.periods import Calendar, Period
from epivane.core.quantiles import LEVELS
from epivane.core.work.seeds import derive_seed
from epivane.core.work.workers import run_tasks

NOT_FITTED = Message("model.not_fitted", "The model was not fitted to this series.")


@dataclass(frozen=True)
class Series:
    """One series from its first observation to its last.

    `values` has its gaps interpolated; `reported` keeps them as NaN. Covariates start with the
    series and run as far as they are known, which may be past its end. `horizon` counts from the
    last observation, so it is longer for a series that lags the panel.

    Example:
        class Halfway(epivane.LocalModel):
            name = "halfway"
            gives_quantiles = False

            def fit_series(self, series: epivane.Series):
                return {"mean": series.values.mean()}

            def forecast_series(self, state, series: epivane.Series):
                return [(state["mean"] + series.values[-1]) / 2] * series.horizon

        epivane.forecast("cases.csv", model=Halfway()).table()
    """

    location: Location
    target: Target
    calendar: Calendar
    values: Floats
    reported: Floats
    covariates: Mapping[str, Floats]
    population: float | None
    horizon: int
    seed: int

    @property
    def dates(self) -> Dates:
        return self.calendar.dates(np.arange(len(self.values)))

    @property
    def future_dates(self) -> Dates:
        return self.calendar.dates(len(self.values) + np.arange(self.horizon))


@dataclass(frozen=True, kw_only=True)
class LocalModel(Model):
    """Implement `fit_series` and `forecast_series`; series run in parallel and fail one by one.

    Example:
        import numpy as np

        class Usual(epivane.LocalModel):
            name = "usual"

            def fit_series(self, series):
                return {"quantiles": np.quantile(series.values, epivane.LEVELS)}

            def forecast_series(self, state, series):
                return np.tile(state["quantiles"], (series.horizon, 1))

        epivane.forecast("cases.csv", model=Usual()).table()
    """

    fewest_periods: ClassVar[int] = 1
    goes_stale = True

    @abstractmethod
    def fit_series(self, series: Series) -> State:
        """Estimate the model on one series."""

    @abstractmethod
    def forecast_series(self, state: State, series: Series) -> Floats | tuple[Floats, Floats]:
        """Quantiles (horizon, level), or (points, quantiles); points if not `gives_quantiles`.

        The series may have grown, or lost its start, since it was fitted.
        """

    def update_series(self, state: State, series: Series) -> State:
        """Take in newer data. By default, start again."""
        return self.fit_series(series)

    def fit_together(self, states: Sequence[State], period: Period) -> None:
        """Finish all series' states, in place, with any work that is quicker in one array."""

    def explain_series(self, state: State, series: Series) -> Tables:
        """Named tables about one series; their rows are stacked under its location and target."""
        return {}

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        states: list[State | Reason] = [NOT_FITTED] * panel.n_series
        label = Message("progress.fitting", "Fitting {model}", model=self.name)
        return self._finished(self._each(self._fit_one, states, panel, horizon, seed, label), panel)

    def relearn(self, fitted: Fitted, panel: Panel) -> State:
        label = Message("progress.updating", "Updating {model}", model=self.name)
        return self._finished(self.each_fitted(self._fit_one, fitted, panel, label), panel)

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        label = Message("progress.forecasting_with", "Forecasting with {model}", model=self.name)
        answers = self.each_fitted(self._forecast_one, fitted, panel, label)
        point = np.full((panel.n_series, fitted.horizon), np.nan)
        grid = np.full((*point.shape, len(LEVELS)), np.nan)
        for row, answer in enumerate(answers):
            if not isinstance(answer, Reason):
                point[row], grid[row] = (part[-fitted.horizon :] for part in answer)
        failures = {row: answer for row, answer in enumerate(answers) if isinstance(answer, Reason)}
        return Prediction(grid if self.gives_quantiles else None, point, failures)

    def explain(self, fitted: Fitted, panel: Panel) -> Tables:
        label = Message("progress.explaining", "Explaining {model}", model=self.name)
        answers = self.each_fitted(self._explain_one, fitted, panel, label)
        stacks = defaultdict(list)
        for (location, target), tables in zip(panel.keys, answers, strict=True):
            if isinstance(tables, Reason):
                tables = {"failures": pl.DataFrame({"reason": [str(tables)]})}
            keys = pl.lit(location).alias("location"), pl.lit(target).alias("target")
            for name, table in tables.items():
                stacks[name].append(table.select(*keys, pl.all()))
        return {name: pl.concat(stack, how="diagonal_relaxed") for name, stack in stacks.items()}

    def _finished(self, states: list[Any], panel: Panel) -> State:
        fitted = [state for state in states if isinstance(state, dict)]
        self.fit_together(fitted, panel.calendar.period)
        return {"series": states}

    def _fit_one(self, state: State | Reason, series: Series) -> State:
        if len(series.values) < self.fewest_periods:
            raise ModelError(
                Message(
                    "model.too_short",
                    "{model} needs at least {count} periods.",
                    model=self.name,
                    count=self.fewest_periods,
                )
            )
        if isinstance(state, Reason):
            return self.fit_series(series)
        return self.update_series(state, series)

    def _forecast_one(
        self, state: State | Reason, series: Series
    ) -> tuple[Floats, Floats] | Reason:
        if isinstance(state, Reason):
            return state
        answer = self.forecast_series(state, series)
        if isinstance(answer, tuple):
            point, grid = answer
        elif self.gives_quantiles:
            point, grid = np.median(answer, axis=-1), np.asarray(answer)
        else:
            point, grid = np.asarray(answer), np.zeros((series.horizon, len(LEVELS)))
        if point.shape != (series.horizon,) or grid.shape != (series.horizon, len(LEVELS)):
            raise ModelError(
                Message(
                    "model.wrong_shape",
                    "forecast_series must return {horizon} rows of {levels} quantiles, "
                    "or {horizon} points if the model sets gives_quantiles = False.",
                    horizon=series.horizon,
                    levels=len(LEVELS),
                )
            )
        return point, grid

    def _explain_one(self, state: State | Reason, series: Series) -> Tables | Reason:
        return state if isinstance(state, Reason) else self.explain_series(state, series)

    def each_fitted(self, step: "_Step", fitted: Fitted, panel: Panel, label: Message) -> list[Any]:
        """Run `step(state, series)` on each series with what was fitted to it."""
        states = [
            NOT_FITTED if row is None else fitted.state["series"][row] for row in fitted.rows(panel)
        ]
        return self._each(step, states, panel, fitted.horizon, fitted.seed, label)

    def _each(
        self,
        step: "_Step",
        states: list[State | Reason],
        panel: Panel,
        horizon: int,
        seed: int,
        label: Message,
    ) -> list[Any]:
        """The step's answer for each series, or the reason why there is none."""
        seed = derive_seed(seed, self.name, panel.last_date)
        tasks = [(state, _series(panel, row, horizon, seed)) for row, state in enumerate(states)]
        return list(run_tasks(partial(_attempt, step), tasks, label, here=self.instant))


_Step = Callable[[State | Reason, Series], Any]


def _attempt(step: _Step, task: tuple[State | Reason, Series | None]) -> Any:
    state, series = task
    if series is None:
        return NOTHING_REPORTED
    try:
        return step(state, series)
    except Exception as error:  # One bad series must not end the run.
        return reason(error)


def _series(panel: Panel, row: int, horizon: int, seed: int) -> Series | None:
    seen = np.flatnonzero(~np.isnan(panel.values[row]))
    if not len(seen):
        return None
    first, end = int(seen[0]), int(seen[-1]) + 1
    place, kind = divmod(row, len(panel.targets))
    location, target = panel.locations[place], panel.targets[kind]
    population = np.nan if panel.population is None else float(panel.population[place, end - 1])
    covariates = {
        name: np.append(past[place, first:], panel.future_covariates.get(name, past[:, :0])[place])
        for name, past in panel.covariates.items()
    }
    return Series(
        location=location,
        target=target,
        calendar=panel.calendar.shifted(first),
        values=interpolate(panel.values[row, first:end]),
        reported=panel.values[row, first:end],
        covariates=covariates,
        population=None if np.isnan(population) else population,
        horizon=horizon + panel.n_periods - end,
        seed=derive_seed(seed, location.id, target.name),
    )
