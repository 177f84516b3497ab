"""Replay: the one loop that runs a model over past origins, handing it only the past."""

import time
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.copula import Dependence
from epivane.core.errors import reason
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message
from epivane.core.model.flat import flat_quantiles
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS, MEDIAN
from epivane.core.repairs import repaired
from epivane.core.work.workers import WorkerLostError, run_tasks

Scale = Literal["incident", "cumulative"]

# A total is not scored once the parts that did not report were expected to be this much of it.
_MOST_UNREPORTED = 0.05


class Fittable(typing.Protocol):
    """What replay needs of a `Model`, which itself replays to measure its errors."""

    instant: ClassVar[bool]
    needs_incidence: ClassVar[bool]

    @property
    def label(self) -> str: ...
    def fit(self, panel: Panel, horizon: int, seed: int) -> "Forecaster": ...


class Forecaster(typing.Protocol):
    """What replay needs of a `Fitted`."""

    @property
    def model(self) -> Fittable: ...
    @property
    def seed(self) -> int: ...
    def forecast(self, panel: Panel) -> Forecast: ...
    def update(self, panel: Panel) -> "Forecaster": ...


@dataclass(frozen=True)
class Protocol:
    """How a model is replayed. An origin is the index of the last period that it may see.

    Attributes:
        window: Periods of history that the model gets; None for all.
        refit_every: Origins between fits; None to fit once, at the first.
        update: Whether the model takes in the new data at the origins between fits.
        scale: What is scored. Cumulative forecasts are sums along the incident forecast's paths.
        fit_totals: On the cumulative scale, fit to the running totals themselves where a model can.
        known_covariates: Whether the model may see covariates over the horizon.
    """

    horizon: int
    origins: tuple[int, ...]
    window: int | None = None
    refit_every: int | None = 1
    update: bool = False
    scale: Scale = "incident"
    fit_totals: bool = False
    known_covariates: bool = False

    def blocks(self) -> list[Self]:
        """A protocol for each fit, with the origins that share it."""
        size = self.refit_every or max(len(self.origins), 1)
        starts = range(0, len(self.origins), size)
        return [replace(self, origins=self.origins[at : at + size]) for at in starts]


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """A model's past forecasts beside what happened, by (origin, series, horizon[, level]).

    `observed` is NaN where nothing was reported, or a correction was. `failures` holds the reason
    by (origin's position, series); those cells hold the stand-in, and must not be scored.
    `dependence` is each origin's, for drawing its paths.
    """

    model: str
    panel: Panel
    protocol: Protocol
    point: Floats
    grid: Floats
    observed: Floats
    failures: dict[tuple[int, int], str]
    seconds: float
    dependence: tuple[Dependence, ...] = ()

    @property
    def failed(self) -> Bools:
        """By (origin, series)."""
        failed = np.zeros(self.point.shape[:2], dtype=bool)
        for cell in self.failures:
            failed[cell] = True
        return failed

    @property
    def scorable(self) -> Bools:
        """The cells with an observation and a forecast of the model's own."""
        return ~np.isnan(self.observed) & ~self.failed[..., None]


def rolling_origins(
    panel: Panel, horizon: int, count: int, step: int | None = None
) -> tuple[int, ...]:
    """Up to `count` origins, `step` periods apart, the last with its whole horizon observed.

    The first third of the data is kept for training, so a short panel has closer or fewer origins.
    """
    earliest = max(2, min(panel.n_periods // 3, round(2 * panel.calendar.period.per_year)) - 1)
    latest = max(panel.n_periods - 1 - horizon, min(earliest, panel.n_periods - 2))
    step = step or max(1, min(horizon, (latest - earliest) // max(count - 1, 1)))
    return tuple(range(latest, earliest - 1, -step))[:count][::-1]


def replay(model: Fittable, panel: Panel, protocol: Protocol, seed: int = 0) -> Backtest:
    """Fit and forecast at each origin. A model that fails gets reasons, and the loop goes on."""
    run = partial(_run_block, model, None, replace(panel, breakdowns={}), seed)
    label = Message("progress.back_testing", "Back-testing {model}", model=model.label)
    results = run_tasks(run, protocol.blocks(), label, here=model.instant)
    return _collect(model.label, panel, protocol, [step for block in results for step in block])


def replay_fitted(fitted: Forecaster, panel: Panel, protocol: Protocol) -> Backtest:
    """Replay a model that was fitted at or before the first origin."""
    steps = _run_block(fitted.model, fitted, replace(panel, breakdowns={}), fitted.seed, protocol)
    return _collect(fitted.model.label, panel, protocol, steps)


def flat_stand_in(model: str, panel: Panel, horizon: int, why: Message) -> Forecast:
    """What takes the place of a model that failed outright."""
    grid = np.minimum(flat_quantiles(repaired(panel).values, horizon), panel.bounds[:, None, None])
    failures = dict.fromkeys(range(panel.n_series), why)
    return Forecast(model=model, panel=panel, point=grid[..., MEDIAN], grid=grid, failures=failures)


@dataclass(frozen=True)
class _Step:
    point: Floats
    grid: Floats
    failures: dict[int, str]
    seconds: float
    dependence: Dependence
    sums: Mapping[int, Ints]


def _run_block(
    model: Fittable,
    fitted: Forecaster | None,
    panel: Panel,
    seed: int,
    protocol: Protocol,
) -> list[_Step]:
    cumulative = protocol.scale == "cumulative"
    on_totals = cumulative and protocol.fit_totals and not model.needs_incidence
    steps = []
    for origin in protocol.origins:
        started = time.perf_counter()
        past = _past(panel, origin, protocol, on_totals)
        try:
            if fitted is None:
                fitted = model.fit(past, protocol.horizon, seed)
            elif protocol.update:
                fitted = fitted.update(past)
            forecast = fitted.forecast(past)
        except WorkerLostError:
            raise
        except Exception as error:  # One bad model must not end a comparison.
            forecast = flat_stand_in(model.label, past, protocol.horizon, reason(error))
        point, grid = forecast.point, forecast.grid
        if cumulative and not on_totals:
            point, grid = _accumulated(forecast)
        seconds = time.perf_counter() - started
        steps.append(
            _Step(
                point,
                grid.astype(np.float32),
                {row: str(why) for row, why in forecast.failures.items()},
                seconds,
                forecast.dependence,
                forecast.sums,
            )
        )
    return steps


def _past(panel: Panel, origin: int, protocol: Protocol, on_totals: bool) -> Panel:
    past = panel.until(origin, known_ahead=protocol.horizon * protocol.known_covariates)
    if protocol.window is not None:
        past = past.since(past.n_periods - protocol.window)
    return past.as_totals() if on_totals else past


def _accumulated(forecast: Forecast) -> tuple[Floats, Floats]:
    past = forecast.panel
    so_far = np.nansum(past.values, axis=1) + (0 if past.opening is None else past.opening)
    sums = forecast.along_paths(
        lambda _, paths: np.moveaxis(np.quantile(paths.cumsum(1), LEVELS, axis=-1), 0, -1)
    )
    grid = so_far[:, None, None] + np.concatenate(sums)
    return so_far[:, None] + forecast.point.cumsum(1), grid


def _collect(model: str, panel: Panel, protocol: Protocol, steps: list[_Step]) -> Backtest:
    shape = (len(steps), panel.n_series, protocol.horizon)
    truth = panel.running_totals() if protocol.scale == "cumulative" else panel.values
    observed = np.full(shape, np.nan)
    for position, origin in enumerate(protocol.origins):
        ahead = truth[:, origin + 1 : origin + 1 + protocol.horizon]
        observed[position, :, : ahead.shape[1]] = np.where(ahead < 0, np.nan, ahead)
        for total, parts in steps[position].sums.items():
            if panel.locations[total // len(panel.targets)].summed:
                expected = steps[position].point[parts, : ahead.shape[1]]
                lacking = expected.sum(0, where=np.isnan(ahead[parts]))
                unfair = np.flatnonzero(lacking > _MOST_UNREPORTED * expected.sum(0))
                observed[position, total, unfair] = np.nan
    return Backtest(
        model=model,
        panel=panel,
        protocol=protocol,
        point=np.array([step.point for step in steps]).reshape(shape),
        grid=np.array([step.grid for step in steps]).reshape(*shape, len(LEVELS)),
        observed=observed,
        failures={
            (position, row): why
            for position, step in enumerate(steps)
            for row, why in step.failures.items()
        },
        seconds=sum(step.seconds for step in steps),
        dependence=tuple(step.dependence for step in steps),
    )
