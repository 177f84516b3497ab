"""Forecasts from trained networks, on the data's own scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from epivane.core.arrays import Floats, carry_forward, previous_observed
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Prediction
from epivane.core.model.local import NOT_FITTED
from epivane.core.model.prediction import Reason
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS, MEDIAN, from_log
from epivane.core.work.seeds import derive_seed
from epivane.models.neural.architectures.deepar import Autoregressive
from epivane.models.neural.inputs.examples import usable_origins
from epivane.models.neural.inputs.windows import Source, Windows
from epivane.models.neural.learn import Group, groups, kept_runs
from epivane.models.neural.losses import Likelihood
from epivane.models.neural.runner import Runner, blocks
from epivane.models.neural.settings import DeepArSettings, NeuralSettings

_SERIES_SAMPLED_AT_ONCE = 8
_SILENCE_ALLOWED = 12


class Loaded(NamedTuple):
    """A group's series, with the restarts that forecast them."""

    source: Source
    runners: list[Runner]


def load(
    model: NeuralSettings, fitted: Fitted, panel: Panel
) -> Iterator[tuple[Group, Loaded | Reason]]:
    """Each group with its network, or with the reason why it has none."""
    networks = {network["name"]: network for network in fitted.state["networks"]}
    for group in groups(model, panel):
        network = networks.get(group.name)
        if network is None:
            yield group, NOT_FITTED
        elif not network["runs"]:
            yield group, network["failure"]
        else:
            source = Source.of(model, network["layout"], group.panel)
            blank = Runner.untrained(source, source.latest(), np.random.default_rng(0))
            runs = kept_runs(model, network)
            yield group, Loaded(source, [blank.with_weights(run["weights"]) for run in runs])


def predict(model: NeuralSettings, fitted: Fitted, panel: Panel) -> Prediction:
    outputs = len(LEVELS) if model.gives_quantiles else 1
    values = np.full((panel.n_series, fitted.horizon, outputs), np.nan)
    failures: dict[int, Reason] = {}
    for group, loaded in load(model, fitted, panel):
        if isinstance(loaded, Reason):
            failures |= dict.fromkeys(group.rows.tolist(), loaded)
            continue
        rng = np.random.default_rng(derive_seed(fitted.seed, group.name, panel.last_date))
        restarts = [_ahead(loaded.source, each, fitted.horizon, rng) for each in loaded.runners]
        reported = panel.values[group.rows]
        values[group.rows] = _restored(model, np.mean(restarts, axis=0), reported)
        limit = max(loaded.source.layout["window"], _SILENCE_ALLOWED)
        why = Message(
            "network.silent", "Nothing was reported in the last {count} periods.", count=limit
        )
        failures |= dict.fromkeys(group.rows[_silence(reported) >= limit].tolist(), why)
    if model.gives_quantiles:
        return Prediction(grid=values, failures=failures)
    return Prediction(point=values[..., 0], failures=failures)


def latest(source: Source, runner: Runner) -> Windows:
    """The windows to forecast from. A stateful network first reads its way up to them."""
    if not source.model.memory_size:
        return source.latest()
    origins = np.append(np.flatnonzero(usable_origins(source)), source.n_periods - 1)
    return runner.recalling(source.cut(0 * origins, origins)).take(np.array([len(origins) - 1]))


def _ahead(source: Source, runner: Runner, horizon: int, rng: np.random.Generator) -> Floats:
    """(location, step, output) still logged or differenced, if the settings ask for that."""
    if isinstance(source.model, DeepArSettings):
        return source.unscaled(_sampled(runner, source.latest(), source.model.paths, rng))
    steps = [source.unscaled(runner.forecast(latest(source, runner)))]
    while source.model.recursive and len(steps) < horizon:
        source = source.extended(steps[-1][:, 0, 0])
        steps.append(source.unscaled(runner.forecast(latest(source, runner))))
    return np.concatenate(steps, axis=1)


def _sampled(runner: Runner, windows: Windows, count: int, rng: np.random.Generator) -> Floats:
    network, likelihood = runner.network, runner.loss
    assert isinstance(network, Autoregressive)
    assert isinstance(likelihood, Likelihood)
    quantiles = [
        np.quantile(network.sample(block, likelihood, count, rng), LEVELS, axis=-1)
        for block in blocks(runner.located(windows), _SERIES_SAMPLED_AT_ONCE)
    ]
    return np.moveaxis(np.hstack(quantiles), 0, -1)[: windows.size]


def _restored(model: NeuralSettings, values: Floats, reported: Floats) -> Floats:
    if model.difference:
        last = carry_forward(reported)[:, -1, None, None]
        values = (np.log1p(np.maximum(last, 0)) if model.is_logged else last) + values.cumsum(1)
    if model.gives_quantiles:
        # A series that has fallen silent has had longer to drift.
        steps, median = np.arange(1, values.shape[1] + 1), values[..., [MEDIAN]]
        widening = np.sqrt(1 + _silence(reported)[:, None] / steps)[..., None]
        values = median + (values - median) * widening
    return from_log(values) if model.is_logged else values


def _silence(reported: Floats) -> Floats:
    return np.asarray(reported.shape[1] - 1 - previous_observed(reported)[:, -1])
