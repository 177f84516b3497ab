"""A weighted average of other models' quantiles."""

import datetime as dt
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from epivane.core.arrays import Floats, mean_observed
from epivane.core.errors import ModelError, SettingError, reason
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message, as_message
from epivane.core.model.contract import Fitted, Model, Prediction, State, Tables
from epivane.core.model.prediction import Reason
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.quantiles import from_log
from epivane.core.replay import Protocol, flat_stand_in, replay, rolling_origins
from epivane.core.scores import log_wis
from epivane.core.work.workers import WorkerLostError
from epivane.models.classical.arima import Arima
from epivane.models.classical.holt_winters import HoltWinters
from epivane.models.classical.xgboost import XGBoost
from epivane.models.idle import if_changed

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Ensemble(Model):
    """Any models together, weighted for each horizon by their back-test."""

    name = "ensemble"

    members: tuple[Model, ...] = setting((Arima(), HoltWinters(), XGBoost()), "The models to join.")
    origins: int = setting(8, "Origins in the back-test; 0 for equal weights.", low=0)
    sharpness: float = setting(
        4.0, "A weight is the member's log WIS to minus this power.", low=0, search=(0.0, 16.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.members:
            raise SettingError(
                Message(
                    "ensemble.empty", "An ensemble needs members, such as members=arima,prophet."
                )
            )

    @property
    def needs_incidence(self) -> bool:  # type: ignore[override]
        return any(member.needs_incidence for member in self.members)

    @property
    def trained_until(self) -> dt.date | None:  # type: ignore[override]
        return max(filter(None, (member.trained_until for member in self.members)), default=None)

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        if not self.origins or len(self.members) == 1:
            equal = Message("idle.equal_weights", "The members' weights are equal.")
            yield from if_changed(self, "sharpness", because=equal)
        for member in self.members:
            yield from member.idle_settings(panel, horizon)

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        scores = self._back_test(panel, horizon, seed)
        members = [_or_reason(partial(each.fit, panel, horizon, seed)) for each in self.members]
        return {"members": members, "scores": scores}

    def relearn(self, fitted: Fitted, panel: Panel) -> State:
        """Update the members and keep their weights."""
        members = [
            _or_reason(
                partial(model.fit, panel, fitted.horizon, fitted.seed)
                if isinstance(member, Reason)
                else partial(member.update, panel)
            )
            for model, member in zip(self.members, fitted.state["members"], strict=True)
        ]
        return fitted.state | {"members": members}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        forecasts = self._forecasts(fitted, panel)
        weights = np.repeat(self._weights(fitted)[:, None], panel.n_series, axis=1)
        for own, forecast in zip(weights, forecasts, strict=True):
            own[list(forecast.failures)] = 0
        totals = weights.sum(0)
        weights /= np.where(totals > 0, totals, 1)
        logs = sum(w[..., None] * np.log1p(f.grid) for w, f in zip(weights, forecasts, strict=True))
        failures = {
            row: Message(
                "ensemble.series_failed",
                "Every member failed. {reason}",
                reason=forecasts[0].failures[row],
            )
            for row in np.flatnonzero(totals[:, 0] == 0).tolist()
        }
        return Prediction(from_log(np.asarray(logs)), failures=failures)

    def explain(self, fitted: Fitted, panel: Panel) -> Tables:
        members, steps = np.indices(fitted.state["scores"].shape).reshape(2, -1)
        weights = {
            "model": [self.members[member].name for member in members],
            "horizon": steps + 1,
            "weight": self._weights(fitted).ravel(),
            "log_wis": pl.Series(fitted.state["scores"].ravel(), nan_to_null=True),
        }
        failures = pl.concat(each.failure_table() for each in self._forecasts(fitted, panel))
        tables = {"weights": pl.DataFrame(weights), "failures": failures.drop("stand_in")}
        return {name: table for name, table in tables.items() if len(table)}

    def _back_test(self, panel: Panel, horizon: int, seed: int) -> Floats:
        """Log WIS (member, horizon) on the cells that all forecast; NaN where there are none."""
        origins = rolling_origins(panel, horizon, self.origins) if self.origins else ()
        protocol = Protocol(horizon, origins, refit_every=None)
        pasts = [replay(member, panel, protocol, seed) for member in self.members]
        scorable = np.array([past.scorable for past in pasts])
        # A member that forecast nothing must not take the others' evidence with it.
        shared = scorable[scorable.any((1, 2, 3))].all(0)
        losses = np.array([log_wis(past.grid, past.observed) for past in pasts])
        return mean_observed(np.where(shared & scorable, losses, np.nan), axis=(1, 2))

    def _weights(self, fitted: Fitted) -> Floats:
        """(member, horizon). A member with no back-test counts as the worst of those with one."""
        scores = fitted.state["scores"] + 1e-6
        scores = np.nan_to_num(np.where(np.isnan(scores), np.fmax.reduce(scores), scores), nan=1)
        weights = np.maximum((scores.min(0) / scores) ** self.sharpness, 1e-12)
        weights[[isinstance(member, Reason) for member in fitted.state["members"]]] = 0
        if not weights.any():
            raise ModelError(
                Message(
                    "ensemble.all_failed",
                    "Every member of the ensemble failed. {reason}",
                    reason=fitted.state["members"][0],
                )
            )
        return np.asarray(weights / weights.sum(0))

    def _forecasts(self, fitted: Fitted, panel: Panel) -> list[Forecast]:
        answers = [
            member if isinstance(member, Reason) else _or_reason(partial(member.forecast, panel))
            for member in fitted.state["members"]
        ]
        return [
            flat_stand_in(model.name, panel, fitted.horizon, as_message(answer))
            if isinstance(answer, Reason)
            else answer
            for model, answer in zip(self.members, answers, strict=True)
        ]


def _or_reason(step: Callable[[], T]) -> T | Message:
    try:
        return step()
    except WorkerLostError:
        raise
    except Exception as error:  # The other members can still forecast.
        return reason(error)
