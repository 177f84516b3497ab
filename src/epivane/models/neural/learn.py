"""Which networks a panel needs, and training them all, in parallel where that pays."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.errors import ModelError, reason
from epivane.core.messages.message import Message
from epivane.core.model.contract import State
from epivane.core.model.prediction import Reason
from epivane.core.panel import Panel
from epivane.core.work.seeds import derive_seed
from epivane.core.work.workers import run_tasks
from epivane.models.neural.inputs.layout import Layout, plan
from epivane.models.neural.inputs.windows import Source
from epivane.models.neural.optimiser import Run, resume, train
from epivane.models.neural.settings import NeuralSettings

# A worker must import JAX and compile for itself, which takes as long as this many steps.
_STEPS_WORTH_A_WORKER = 10_000


class Trained(TypedDict):
    """One network, as it is stored. Without runs, `failure` says why."""

    name: str
    layout: Layout
    runs: list[Run]
    failure: Reason | None


class Group(NamedTuple):
    """The series that share a network: the target at position `kind`, at the panel's locations."""

    name: str
    panel: Panel
    kind: int
    rows: Ints


class _Task(NamedTuple):
    source: Source
    restart: int
    seed: int
    earlier: Run | None


def groups(model: NeuralSettings, panel: Panel) -> Iterator[Group]:
    rows = np.arange(panel.n_series).reshape(len(panel.locations), len(panel.targets))
    for kind, target in enumerate(panel.targets):
        if model.pooled:
            yield Group(target.name, panel, kind, rows[:, kind])
            continue
        for place, location in enumerate(panel.locations):
            name = f"{location.id} / {target.name}"
            yield Group(name, panel.take([place]), kind, rows[[place], kind])


def learn(
    model: NeuralSettings, panel: Panel, horizon: int, seed: int, earlier: State | None = None
) -> State:
    """Train every network. Those that an `earlier` state holds carry on from their weights."""
    before = {n["name"]: n for n in (earlier["networks"] if earlier else []) if n["runs"]}
    networks: list[Trained] = []
    tasks: list[tuple[Trained, _Task]] = []
    for group in groups(model, panel):
        old = before.get(group.name)
        layout = old["layout"] if old else plan(model, group.panel, group.kind, horizon)
        networks.append(Trained(name=group.name, layout=layout, runs=[], failure=None))
        source = Source.of(model, layout, group.panel)
        starts = {run["restart"]: run for run in kept_runs(model, old)} if old else {}
        for restart in starts or range(1, model.restarts + 1):
            own_seed = derive_seed(seed, model.name, group.name, restart, panel.last_date)
            tasks.append((networks[-1], _Task(source, restart, own_seed, starts.get(restart))))
    steps = len(tasks) * model.epochs * (model.batches or panel.n_periods // model.batch + 1)
    label = Message("progress.training", "Training {model}", model=model.name)
    here = steps < _STEPS_WORTH_A_WORKER
    results = run_tasks(_attempt, [task for _, task in tasks], label, here=here)
    for (network, _), result in zip(tasks, results, strict=True):
        if isinstance(result, Message):
            network["failure"] = result
        else:
            network["runs"].append(result)
    return {"networks": networks}


def kept_runs(model: NeuralSettings, network: Trained) -> list[Run]:
    """The restarts that forecast."""
    runs = network["runs"]
    return sorted(runs, key=lambda run: run["loss"])[:1] if model.keep == "best" else runs


def _attempt(task: _Task) -> Run | Message:
    rng = np.random.default_rng(task.seed)
    epochs = task.source.model.update_epochs
    try:
        if task.earlier and epochs:
            return resume(task.source, task.earlier, epochs, rng)
        return train(task.source, task.restart, rng)
    except ModelError as error:
        return reason(error)
