"""The contract between a model and everything that uses one."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, get_args

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.errors import ModelError, SettingError
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message
from epivane.core.model.intervals import around, error_sizes, with_doubt
from epivane.core.model.prediction import Prediction as Prediction
from epivane.core.model.prediction import failed as failed
from epivane.core.model.prediction import settle as settle
from epivane.core.model.settings import Setting, parse_settings
from epivane.core.nowcasting.estimation import estimated
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.places.totals import reported_rows, without_totals
from epivane.core.repairs import repaired
from epivane.core.replay import Protocol, replay_fitted
from epivane.core.units import rate_factors, rescaled, series_factors

State = dict[str, Any]
"""What a model learned: arrays, numbers, text, None, `Fitted`, and lists and dicts of them."""

Tables = dict[str, pl.DataFrame]

MAX_HORIZON = 1000
_CALIBRATION_ORIGINS = 20


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A frozen dataclass of settings, which implements `learn` and `predict`.

    Both are handed repaired data that ends at the origin, with the nowcast for its latest values
    and with rates scaled to a mean of 60; gaps are still NaN. A model never plots, reads the user's
    files or keeps state of its own. Its module imports no heavy library.

    Example:
        from dataclasses import dataclass

        import numpy as np

        @dataclass(frozen=True, kw_only=True)
        class Average(epivane.Model):
            name = "average"
            gives_quantiles = False

            def learn(self, panel, horizon, seed):
                return {"mean": np.nanmean(panel.values)}

            def predict(self, fitted, panel):
                shape = panel.n_series, fitted.horizon
                return epivane.Prediction(point=np.full(shape, fitted.state["mean"]))

        epivane.forecast("cases.csv", model=Average()).table()
    """

    name: ClassVar[str]
    instant: ClassVar[bool] = False
    """Whether it runs in less time than a worker process takes to start."""
    needs_incidence: ClassVar[bool] = False
    """Whether it is meaningless on running totals."""
    reads_doubt: ClassVar[bool] = False
    """Whether its quantiles allow for a panel's `doubt`. Others' are widened by it."""
    goes_stale: ClassVar[bool] = False
    """Whether its state may hold the latest values, and so is updated to measure its errors."""
    trained_until: ClassVar[dt.date | None] = None
    """The end of any data that it was trained on beforehand."""

    def __post_init__(self) -> None:
        parse_settings(self, self.name, skip=holds_models)

    @property
    def gives_quantiles(self) -> bool:
        """If not, `fit` measures its errors on the end of the data and makes intervals of them."""
        return True

    @property
    def label(self) -> str:
        """What results call it."""
        return self.name

    @property
    def uses_nowcast(self) -> bool:
        """If not, it is handed the latest values as reported."""
        return True

    @abstractmethod
    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        """Estimate whatever `predict` needs."""

    @abstractmethod
    def predict(self, fitted: "Fitted", panel: Panel) -> Prediction:
        """Forecast `fitted.horizon` periods after a panel, which may be later than the fit."""

    def relearn(self, fitted: "Fitted", panel: Panel) -> State:
        """Take in newer data. By default, start again."""
        return self.learn(panel, fitted.horizon, fitted.seed)

    def explain(self, fitted: "Fitted", panel: Panel) -> Tables:
        """Named tables that say what was fitted: parameters, components, loss curves and so on."""
        return {}

    def calibrated(self, grid: Floats, panel: Panel) -> Floats:
        """A last change to its quantiles, which for a point model are made from its errors."""
        return grid

    def idle_settings(self, panel: Panel, horizon: int) -> Iterable[Message]:
        """Its settings and inputs that cannot take effect on this data."""
        return ()

    def fit(self, panel: Panel, horizon: int, seed: int = 0) -> "Fitted":
        """Learn from a panel, to forecast `horizon` periods after it or after any later one."""
        check_horizon(horizon)
        panel = without_totals(panel)
        factors = {} if panel.is_rescaled else rate_factors(panel)
        return replace(self._fitted(rescaled(panel, factors), horizon, seed), factors=factors)

    def _fitted(self, panel: Panel, horizon: int, seed: int) -> "Fitted":
        if self.gives_quantiles:
            return self._learned(panel, horizon, seed)
        last = panel.n_periods - 1
        cut = last - min(panel.n_periods // 3, horizon + _CALIBRATION_ORIGINS)
        origins = np.unique(np.linspace(cut, max(cut, last - 1), _CALIBRATION_ORIGINS, dtype=int))
        try:
            earlier = self._learned(panel.until(cut), horizon, seed)
        except ModelError:
            # Too short to hold any back: intervals are those of an ordinary random walk.
            return self._learned(panel, horizon, seed)
        protocol = Protocol(horizon, tuple(origins.tolist()), update=self.goes_stale)
        past = replay_fitted(earlier, panel, protocol)
        sizes = error_sizes(np.where(past.failed[..., None], np.nan, past.point), past.observed)
        return replace(earlier, error_sizes=sizes).update(panel)

    def _learned(self, panel: Panel, horizon: int, seed: int) -> "Fitted":
        state = self.learn(_as_seen_by(self, panel), horizon, seed)
        period, origin = panel.calendar.period, panel.last_date
        return Fitted(self, state, tuple(panel.keys), period, origin, horizon, seed)


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """A model and what it learned from `series` (location id, target name) up to `origin`.

    `factors` are what each rate is multiplied by for the model, by target.
    """

    model: Model
    state: State
    series: tuple[tuple[str, str], ...]
    period: Period
    origin: dt.date
    horizon: int
    seed: int
    error_sizes: Floats | None = None
    factors: dict[str, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{self.model.name} fitted to {len(self.series):,} series up to {self.origin}>"

    def forecast(self, panel: Panel) -> Forecast:
        """Forecast from the panel that was fitted, or any later one, without refitting."""
        seen = self._accept(panel)
        prediction = self._with_intervals(self.model.predict(self, seen), seen, panel.doubt is None)
        made = replace(settle(self.model.label, seen, prediction), seed=self.seed)
        if self.factors:
            by = series_factors(seen, self.factors)[:, None]
            bounds = without_totals(panel).bounds[:, None]
            grid = np.minimum(made.grid / by[..., None], bounds[..., None])
            made = replace(made, point=np.minimum(made.point / by, bounds), grid=grid)
        rows = np.flatnonzero(np.repeat(reported_rows(panel), len(panel.targets)))
        return made.widened(panel, rows, only_summed=not prediction.add_up)

    def update(self, panel: Panel) -> "Fitted":
        """Take in newer data, starting from what was learned where the model can."""
        panel = without_totals(panel)
        return replace(
            self,
            state=self.model.relearn(self, self._accept(panel)),
            series=tuple(panel.keys),
            origin=panel.last_date,
            error_sizes=None if self.error_sizes is None else self._error_sizes(panel),
        )

    def explain(self, panel: Panel) -> Tables:
        """What was fitted, and why it forecasts as it does from this panel."""
        tables = self.model.explain(self, self._accept(panel))
        factors = pl.DataFrame(
            {"target": list(self.factors), "factor": list(self.factors.values())}
        )
        return tables | {"rescaling": factors} if tables and self.factors else tables

    def rows(self, panel: Panel) -> list[int | None]:
        """For each of a panel's series, its position among the fitted ones, if it has one."""
        positions = {key: row for row, key in enumerate(self.series)}
        return [positions.get(key) for key in panel.keys]

    def _with_intervals(
        self, prediction: Prediction, seen: Panel, is_outermost: bool
    ) -> Prediction:
        """A point model's errors include the nowcast's, and a member leaves those to its whole."""
        grid = prediction.grid
        if grid is None:
            if prediction.point is None:
                return prediction
            grid = around(np.maximum(prediction.point, 0), self._error_sizes(seen))
        elif seen.doubt is not None and is_outermost and not self.model.reads_doubt:
            grid = with_doubt(grid, seen.doubt[:, 0])
        return replace(prediction, grid=self.model.calibrated(grid, seen))

    def _accept(self, panel: Panel) -> Panel:
        if panel.calendar.period is not self.period:
            raise ModelError(
                Message(
                    "fitted.other_period",
                    "{model} was fitted to {fitted, select, day {daily} week {weekly} "
                    "other {monthly}} data, but this is {period, select, day {daily} "
                    "week {weekly} other {monthly}}.",
                    model=self.model.name,
                    fitted=self.period,
                    period=panel.calendar.period,
                )
            )
        if panel.last_date < self.origin:
            raise ModelError(
                Message(
                    "fitted.later",
                    "{model} was fitted to data up to {origin, iso}, so a forecast from "
                    "{last, iso} would have seen its own future.",
                    model=self.model.name,
                    origin=self.origin,
                    last=panel.last_date,
                    advice=Message("fitted.later.advice", "Fit it to the earlier data."),
                )
            )
        return _as_seen_by(self.model, rescaled(without_totals(panel), self.factors))

    def _error_sizes(self, panel: Panel) -> Floats:
        nothing = np.full((1, panel.n_series, self.horizon), np.nan)
        sizes = error_sizes(nothing, nothing)
        if self.error_sizes is not None:
            for row, fitted_row in enumerate(self.rows(panel)):
                if fitted_row is not None:
                    sizes[row] = self.error_sizes[fitted_row]
        return sizes


def _as_seen_by(model: Model, panel: Panel) -> Panel:
    return replace(repaired(estimated(panel) if model.uses_nowcast else panel), is_rescaled=True)


def check_horizon(horizon: int) -> None:
    if not 1 <= horizon <= MAX_HORIZON:
        raise SettingError(
            Message(
                "horizon.outside",
                "The horizon must be from 1 to {most} periods, not {horizon}.",
                most=MAX_HORIZON,
                horizon=horizon,
            )
        )


def holds_models(declared: Setting) -> bool:
    """Whether a setting is a composition's member, or a tuple of them."""
    kinds = (declared.hint, *get_args(declared.hint))
    return any(isinstance(kind, type) and issubclass(kind, Model) for kind in kinds)
