"""Finding the corrections that clearly help on one target's past, and applying them."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from epivane.core.arrays import (
    Floats,
    Ints,
    at_periods,
    blocks,
    carry_forward,
    mean_observed,
    or_else,
)
from epivane.core.model.contract import State
from epivane.core.panel import Panel
from epivane.core.quantiles import MEDIAN, from_log
from epivane.core.replay import rolling_origins
from epivane.core.units import as_counts
from epivane.models.auto.corrections import (
    FEWEST_ORIGINS,
    Trial,
    shifted,
    stretched,
    try_shift,
    try_stretch,
)
from epivane.models.auto.dependence import estimate_dependence
from epivane.models.auto.signals import signal, signal_ahead, signal_names
from epivane.models.baselines import same_period
from epivane.models.pretrained import Pretrained

BLEND, SPREAD = "blend", "spread"
_LOCATIONS = 24
_ORIGINS = 24
# Weather comes in spells that last for months, so its effect shows only over many origins.
_ORIGINS_WITH_SIGNALS = 80
_MOST_SIGNALS = 24


@dataclass(frozen=True)
class _Forecasts:
    """The network's quantiles of one target as logs, by (origin, location, horizon, level)."""

    panel: Panel
    target: int
    factor: float
    origins: Ints
    logs: Floats

    @property
    def observed(self) -> Floats:
        values = self.panel.cube[:, self.target]
        rows = np.arange(len(values))[:, None]
        ahead = at_periods(values, rows, self.origins[:, None, None] + self._steps)
        is_silent = np.isnan(values[:, self.origins].T)[..., None]
        return np.where(is_silent, np.nan, np.log1p(ahead * self.factor))

    def tried(self, step: State) -> Trial:
        if step["name"] == SPREAD:
            return try_stretch(self.logs, self.observed, self.origins)
        return try_shift(self.logs, self.observed, self._regressors(step), self.origins)

    def corrected(self, steps: list[State]) -> "_Forecasts":
        done = self
        for step in (step for step in steps if step["applied"]):
            if step["name"] == SPREAD:
                logs = stretched(done.logs, step["weights"])
            else:
                logs = shifted(done.logs, done._regressors(step), step["weights"])
            done = replace(done, logs=logs)
        return done

    @property
    def _steps(self) -> Ints:
        return np.arange(1, self.logs.shape[2] + 1)

    def _regressors(self, step: State) -> Floats:
        if step.get("ahead"):
            return signal_ahead(self.panel, step["name"], self.origins, len(self._steps))
        if step["name"] != BLEND:
            return signal(self.panel, self.target, step["name"], self.origins)[:, :, None]
        values, origins = self.panel.cube[:, self.target], self.origins[:, None]
        latest = carry_forward(values)[:, self.origins].T[..., None]
        cycle = self.panel.calendar.period.cycle
        seasonal = same_period(values, origins + self._steps, origins + 1, cycle).swapaxes(0, 1)
        seasonal = np.where(np.isnan(seasonal), latest, seasonal)
        median = self.logs[..., MEDIAN]
        pulls = [np.log1p(other * self.factor) - median for other in (latest, seasonal)]
        return np.asarray(np.nan_to_num(np.stack([*pulls, np.full_like(median, 0.5)], -1)))


def adapt(network: Pretrained, panel: Panel, target: int, horizon: int) -> State:
    """The steps that were tried in turn, and how the errors that remain go together."""
    panel = panel.take(_representative(panel.cube[:, target]))
    alone = panel.take(targets=[target])
    _, factor = as_counts(alone.values, alone.targets[0].kind == "rate")
    signals: list[State] = [{"name": name} for name in signal_names(panel, target)[:_MOST_SIGNALS]]
    signals += [{"name": name, "ahead": True} for name in panel.future_covariates]
    usual = np.array(rolling_origins(panel, horizon, _ORIGINS), dtype=int)
    many = np.array(rolling_origins(panel, horizon, _ORIGINS_WITH_SIGNALS), dtype=int)
    origins = np.union1d(usual, many) if signals else usual
    logs = np.log1p(network.past_quantiles(alone, origins, horizon) * factor)
    every = _Forecasts(panel, target, factor, origins, logs)
    steps, _ = _tried(every, signals)
    # A signal that is not kept must leave no trace, so the rest is judged on the usual origins.
    recent = replace(every, origins=usual, logs=logs[np.isin(origins, usual)]).corrected(steps)
    later, recent = _tried(recent, [{"name": BLEND}, {"name": SPREAD}])
    dependence = estimate_dependence(recent.logs, recent.observed)
    return {"factor": factor, "steps": steps + later, "dependence": asdict(dependence)}


def adapted(grid: Floats, panel: Panel, target: int, learned: State) -> Floats:
    """One target's quantiles (location, horizon, level), after the steps that were kept."""
    factor, last = learned["factor"], np.array([panel.n_periods - 1])
    latest = _Forecasts(panel, target, factor, last, np.log1p(grid[None] * factor))
    return np.asarray(from_log(latest.corrected(learned["steps"]).logs[0]) / factor)


def _tried(past: _Forecasts, candidates: list[State]) -> tuple[list[State], _Forecasts]:
    steps = []
    for step in candidates if len(past.origins) >= FEWEST_ORIGINS else []:
        trial = past.tried(step)
        past = replace(past, logs=trial.logs) if trial.is_clear else past
        steps.append(
            {**step, "applied": trial.is_clear, "gain": trial.gain, "weights": trial.weights}
        )
    return steps, past


def _representative(values: Floats) -> Ints:
    """Locations from the smallest to the largest, of those that have had cases."""
    sizes = np.concatenate([or_else(mean_observed(values[rows])) for rows in blocks(*values.shape)])
    ranked = np.argsort(sizes, kind="stable")[-max(int(np.count_nonzero(sizes)), 1) :]
    return np.unique(ranked[np.linspace(0, len(ranked) - 1, _LOCATIONS).round().astype(int)])
