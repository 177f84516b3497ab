"""The pretrained model: one pass of the networks over each series, with nothing to fit."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epivane.core.arrays import (
    Bools,
    Floats,
    Ints,
    at_periods,
    carry_forward,
    median_observed,
    previous_observed,
)
from epivane.core.falls import CHANCE_INCOMPLETE, COLLAPSE, FEWEST_DUE, MOST_DOUBTED, doubted
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Model, Prediction, State
from epivane.core.model.settings import setting
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.panel import Panel
from epivane.core.pretrained.quantiles import log_quantiles
from epivane.core.pretrained.windows import LENGTH, History, doubt_figures
from epivane.core.quantiles import LEVELS, from_log, mixture
from epivane.core.units import as_counts
from epivane.core.work.workers import run_threads

# Small enough for the features to stay in the processor's cache.
_CELLS_PER_CHUNK = 2048
_BRIDGED = 2
# Among fewer locations, one outbreak would be taken for the course of all.
_FEWEST_TO_BRIDGE = 8
_USUAL_SPANS = 13
# In weeks or months. Against the longer, a rise still shows once its place has fallen silent.
_BASELINES = (5, 15)
# An epidemic slows before it falls, so a fall straight out of a rise is less often real.
_CHANCE_IN_A_RISE, _RISE = 0.85, 1.2


@dataclass(frozen=True, kw_only=True)
class Pretrained(Model):
    """A network trained once on many real and simulated epidemics; it needs no fitting."""

    name = "pretrained"
    instant = True
    needs_incidence = True
    reads_doubt = True
    trained_until = dt.date(2023, 8, 31)

    revisions: bool = setting(True, "Start from the nowcast, where the data has earlier versions.")
    weights: str | None = setting(
        None, "A file of weights that you trained, in place of the shipped one."
    )

    @property
    def uses_nowcast(self) -> bool:
        return self.revisions

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        return {}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        return Prediction(in_whole_cases(self.quantiles(panel, fitted.horizon), panel))

    def quantiles(self, panel: Panel, horizon: int) -> Floats:
        """By (series, horizon, level). Each target is a panel of its own."""
        recent = panel.since(panel.n_periods - LENGTH[panel.calendar.period])
        targets = range(len(panel.targets))
        if len(targets) == 1:
            return self._latest(recent, horizon)
        grids = [self._latest(recent.take(targets=[target]), horizon) for target in targets]
        return np.stack(grids, 1).reshape(panel.n_series, horizon, len(LEVELS))

    def past_quantiles(self, panel: Panel, origins: Ints, horizon: int) -> Floats:
        """One target's, by (origin, location, horizon, level), from the values as they now stand.

        A window holds nothing after its origin, so all origins can go through in one pass.
        """
        shape = len(origins), panel.n_series, horizon, len(LEVELS)
        if not len(origins):
            return np.empty(shape)
        first = max(int(origins.min()) + 1 - LENGTH[panel.calendar.period], 0)
        when, rows = np.divmod(np.arange(len(origins) * panel.n_series), panel.n_series)
        steps = np.broadcast_to(np.arange(1, horizon + 1), (len(rows), horizon))
        grid = self._run(panel.since(first), rows, origins[when] - first, steps, None)
        return in_whole_cases(grid.reshape(shape), panel)

    def _latest(self, panel: Panel, horizon: int) -> Floats:
        rows, origins = np.arange(panel.n_series), _origins(panel.values)
        unsure, trusted = _looking_incomplete(panel)
        rows, origins = np.append(rows, unsure), np.append(origins, trusted)
        steps = panel.n_periods - origins[:, None] + np.arange(horizon)
        doubt = None if panel.doubt is None else doubt_figures(panel.doubt)[:, rows]
        grid, without = np.split(self._run(panel, rows, origins, steps, doubt), [panel.n_series])
        rose = _were_rising(panel, unsure, trusted)
        for among, chance in ((~rose, CHANCE_INCOMPLETE), (rose, _CHANCE_IN_A_RISE)):
            grid[unsure[among]] = mixture(without[among], grid[unsure[among]], chance)
        lone = _beside_lone_outbreak(panel), *(_beside_lone_jump(panel, n) for n in _BASELINES)
        for others in [each for each in lone if len(each)][:1]:
            grid[others] = self._latest(panel.take(others), horizon)
        return grid

    def _run(
        self, panel: Panel, rows: Ints, origins: Ints, steps: Ints, doubt: Floats | None
    ) -> Floats:
        is_rate, weights = panel.targets[0].kind == "rate", self.weights
        counts, factor = as_counts(panel.values, is_rate)
        history = History.of(counts, panel.calendar, origins, is_rate)
        grid = np.empty((*steps.shape, len(LEVELS)))

        def forecast(chunk: Ints) -> None:
            cells = rows[chunk], origins[chunk], steps[chunk]
            own = None if doubt is None else doubt[:, chunk]
            logs = log_quantiles(history, *cells, own, Path(weights) if weights else None)
            grid[chunk] = from_log(logs) / factor

        chunks = np.array_split(
            np.arange(len(rows)), min(len(rows), -(-steps.size // _CELLS_PER_CHUNK))
        )
        run_threads(forecast, chunks, Message("progress.forecasting", "Forecasting"))
        return grid


def _origins(counts: Floats) -> Ints:
    """Where to forecast each series from. A short silence is bridged by the rest of the panel."""
    last, silent = np.full(len(counts), counts.shape[1] - 1), np.isnan(counts[:, -1])
    last[silent] = np.maximum(previous_observed(counts[silent])[:, -1], 0)
    if np.count_nonzero(last == last.max()) < _FEWEST_TO_BRIDGE:
        return last
    return np.where(last + _BRIDGED >= last.max(), last.max(), last)


def _looking_incomplete(panel: Panel) -> tuple[Ints, Ints]:
    """The series whose latest values are doubted, and the last period before those."""
    rows, stride = np.arange(panel.n_series), panel.calendar.period.stride
    periods = panel.n_periods + np.arange(-MOST_DOUBTED * stride, 0)
    count = np.logical_and.accumulate(doubted(panel, rows, periods)[:, ::-1], axis=1).sum(1)
    if panel.doubt is not None:
        # A nowcast has allowed for all but a collapse.
        before = at_periods(panel.values, rows, periods[-1] + -count // stride * stride)
        count *= panel.values[:, -1] < COLLAPSE * before
        if panel.revisions is not None and len(long := np.flatnonzero(count > stride)):
            flowing = Triangle.of(panel, panel.revisions).only(long).kept_coming(len(periods))
            count[long] *= ~flowing[np.arange(len(long)), count[long] - 1]
    return rows[count > 0], periods[-1] - count[count > 0]


def _were_rising(panel: Panel, rows: Ints, periods: Ints) -> Bools:
    steps = panel.calendar.period.stride * np.arange(-2, 1)
    values = at_periods(panel.values, rows[:, None], periods[:, None] + steps)
    return np.asarray((values[:, 1:] > _RISE * values[:, :-1]).all(1))


def _beside_lone_outbreak(panel: Panel) -> Ints:
    """The other locations, if one alone has many times their cases and the panel's usual.

    The networks would take its outbreak, which is then the panel's total, for the course of all.
    """
    span = panel.calendar.period.default_horizon
    before = panel.values[:, -(1 + _USUAL_SPANS) * span : -span]
    lately = np.nansum(panel.values[:, -span:], axis=1)
    others = np.delete(np.arange(panel.n_series), lately.argmax())
    theirs = lately[others].sum()
    usual = max(theirs, np.nansum(before) / _USUAL_SPANS, 5)
    are_rising = theirs > 1.5 * np.nansum(before[others, -span:])
    is_known = panel.is_count[0] and before.shape[1] == _USUAL_SPANS * span
    return others if is_known and lately.max() > (10 if are_rising else 3) * usual else others[:0]


def _beside_lone_jump(panel: Panel, length: int) -> Ints:
    """The other locations, if one has trebled and lifted a steady panel's total by half."""
    stride = panel.calendar.period.stride
    if not panel.is_count[0] or panel.n_periods < length * stride:
        return np.arange(0)
    spans = carry_forward(panel.values[:, -length * stride :]).reshape(-1, length, stride).sum(2)
    now, before = spans[:, -1], np.nan_to_num(median_observed(spans[:, :-1]))
    rises = np.nan_to_num(now - before)
    lone, total = rises.argmax(), max(before.sum(), FEWEST_DUE)
    is_lone = rises[lone] > max(2 * before[lone], total / 2, 5 * (rises.sum() - rises[lone]))
    return np.delete(np.arange(panel.n_series), lone) if is_lone else np.arange(0)


def in_whole_cases(grid: Floats, panel: Panel) -> Floats:
    """Round, in place, the quantiles of series of whole numbers, so that zero has real mass."""
    # Repairs and estimates leave fractions, but a series of mostly whole numbers is still a count.
    whole = panel.is_count & ((panel.values[:, -8:] % 1 > 0).mean(1) < 0.5)
    return np.rint(grid, out=grid, where=whole.all() or whole[:, None, None])
