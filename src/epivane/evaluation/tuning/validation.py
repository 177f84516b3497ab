"""Scoring one candidate on the end of the data, a fold at a time, while it still has a chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from epivane.core import scores
from epivane.core.arrays import Floats
from epivane.core.errors import InputError, SettingError
from epivane.core.model import Model
from epivane.core.panel import Panel
from epivane.core.replay import Backtest, Protocol, replay, rolling_origins
from epivane.core.settings import setting
from epivane.evaluation.tuning.space import parse_settings

Metric = Literal["log_wis", "wis", "mae", "mse", "rmse", "mape"]
Status = Literal["scored", "dropped", "failed"]

_LOSSES: dict[str, Callable[[Backtest], Floats]] = {
    "log_wis": lambda past: scores.log_wis(past.grid, past.observed),
    "wis": lambda past: scores.wis(past.grid, past.observed),
    "mae": lambda past: np.abs(past.point - past.observed),
    "mse": lambda past: (past.point - past.observed) ** 2,
    "mape": lambda past: np.abs(past.point / np.where(past.observed, past.observed, np.nan) - 1),
}


class Outcome(msgspec.Struct, frozen=True):
    """`running` is the score after each fold that was run.

    `unscored` lists the (origin, series) that the untuned model failed on. No candidate is scored
    on them, and a candidate that fails on any other has failed.
    """

    status: Status
    running: tuple[float, ...] = ()
    reason: str | None = None
    unscored: frozenset[tuple[int, int]] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Validation:
    """Where and how candidates are scored."""

    metric: Metric = setting("log_wis", "What to minimise.")
    ratio: float | str | None = setting(None, "The share to train on, or the span to validate on.")
    origins: int = setting(12, "The most origins to forecast from.", low=1)
    folds: int = setting(3, "Fits of each candidate, each serving a run of origins.", low=1)
    margin: float | None = setting(0.15, "How far behind a candidate is dropped.", low=0)

    def __post_init__(self) -> None:
        parse_settings(self, "The validation")

    def protocols(self, panel: Panel, horizon: int) -> list[Protocol]:
        """One for each fold. The latest comes first, since it has the most to train on."""
        origins = self._origins(panel, horizon)
        if not origins:
            raise InputError(
                f"{panel.n_periods} periods are too few to both train and validate on."
            )
        runs = np.array_split(origins, min(self.folds, len(origins)))
        return [Protocol(horizon, tuple(run.tolist()), refit_every=None) for run in runs[::-1]]

    def judge(
        self,
        panel: Panel,
        protocols: Sequence[Protocol],
        seed: int,
        leader: Outcome | None,
        model: Model,
    ) -> Outcome:
        """Score a model against the leader so far; the first, untuned one has none."""
        unscored = set(leader.unscored if leader else ())
        losses, running, why = np.empty(0), [], None
        for fold, protocol in enumerate(protocols):
            past = replay(model, panel, protocol, seed)
            for (position, row), why in past.failures.items():
                cell = protocol.origins[position], row
                if leader and cell not in unscored:
                    return Outcome("failed", reason=why)
                unscored.add(cell)
            losses = np.append(losses, self._losses(past, unscored))
            running.append(self._score(losses))
            if leader and fold + 1 < len(protocols) and self._trails(running, leader):
                return Outcome("dropped", tuple(running))
        if not len(losses):
            return Outcome("failed", reason=why or f"No value there has a {self.metric}.")
        return Outcome("scored", tuple(running), unscored=frozenset(unscored))

    def _losses(self, past: Backtest, unscored: set[tuple[int, int]]) -> Floats:
        losses = _LOSSES["mse" if self.metric == "rmse" else self.metric](past)
        for origin, row in unscored:
            losses[np.equal(past.protocol.origins, origin), row] = np.nan
        return np.asarray(losses[~np.isnan(losses)])

    def _score(self, losses: Floats) -> float:
        mean = float(losses.sum()) / max(len(losses), 1)
        return float(np.sqrt(mean)) if self.metric == "rmse" else mean

    def _trails(self, running: Sequence[float], leader: Outcome) -> bool:
        bar = leader.running[len(running) - 1]
        return self.margin is not None and running[-1] > (1 + self.margin) * bar > 0

    def _origins(self, panel: Panel, horizon: int) -> tuple[int, ...]:
        if self.ratio is None:
            return rolling_origins(panel, horizon, self.origins)
        first = self._training_periods(panel) - 1
        if not 1 <= first < panel.n_periods - 1:
            raise SettingError(
                f"A ratio of {self.ratio} leaves nothing of {panel.n_periods} periods to train or "
                "to validate on. Give the share to train on (0.75) or the span to validate on (8w)."
            )
        last = max(first, panel.n_periods - 1 - horizon)
        return tuple(np.unique(np.linspace(first, last, self.origins, dtype=int)).tolist())

    def _training_periods(self, panel: Panel) -> int:
        try:
            share = float(self.ratio or 0)
        except ValueError:
            return panel.n_periods - panel.calendar.period.span(str(self.ratio))
        return int(share * panel.n_periods) if 0 < share < 1 else 0
