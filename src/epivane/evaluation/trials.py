"""Back-tests of several models and training windows, spread over the workers together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.errors import ModelError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Model, Prediction, State, Tables
from epivane.core.model.local import LocalModel
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS
from epivane.core.replay import Backtest, Protocol, replay
from epivane.evaluation.checkpoints import FAILED, Checkpoints, work_key
from epivane.evaluation.resuming import resumed

BASELINE = "flat"
# With this many series and one fit, sharing out the series keeps the workers busier.
_MANY_SERIES = 16


@dataclass(frozen=True, kw_only=True)
class Unavailable(Model):
    """Takes the place of a model that cannot be imported, so that it fails like any other."""

    name = "unavailable"
    instant = True

    why: str = ""

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        raise ModelError(self.why)

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        raise ModelError(self.why)


@dataclass(frozen=True, kw_only=True)
class Submitted(Unavailable):
    """Stands for a model whose forecasts were made elsewhere."""

    name = "submitted"


class Entry(NamedTuple):
    """A model under its label, with one training window."""

    label: str
    window: str
    model: Model
    protocol: Protocol


class Trial(NamedTuple):
    """An entry and its back-test. `name` also gives the window, if there are several."""

    name: str
    entry: Entry
    backtest: Backtest

    @property
    def is_submitted(self) -> bool:
        return isinstance(self.entry.model, Submitted)


class _Block(NamedTuple):
    """The origins that one fit serves."""

    model: Model
    panel: Panel
    protocol: Protocol
    seed: int


def run_trials(
    entries: Sequence[Entry], panel: Panel, seed: int, checkpoints: Path | None = None
) -> list[Trial]:
    """Replay every entry. The result is that of `replay` on each, whatever the workers."""
    shared_out = [entry for entry in entries if not _shares_its_series(entry, panel)]
    if all(entry.model.instant for entry in shared_out):
        shared_out = []
    blocks = [
        (entry, _Block(entry.model, panel, protocol, seed))
        for entry in shared_out
        for protocol in entry.protocol.blocks()
    ]
    # The longest tasks go first, so that no worker is left with one at the end.
    blocks.sort(key=lambda pair: (pair[0].model.instant, isinstance(pair[0].model, LocalModel)))
    store = None if checkpoints is None else Checkpoints(checkpoints)
    label = Message("progress.backtests", "Back-testing")
    tasks = [block for _, block in blocks]
    done = resumed(store, _run, tasks, _key, label, kind=_kind)
    several = len({entry.window for entry in entries}) > 1
    trials = []
    for entry in entries:
        parts = [part for (owner, _), part in zip(blocks, done, strict=True) if owner is entry]
        if not parts:
            whole = _Block(entry.model, panel, entry.protocol, seed)
            label = Message("progress.entry", "Back-testing {label}", label=entry.label)
            parts = resumed(store, _run, [whole], _key, label)
        swept = several and entry.label != BASELINE
        name = f"{entry.label} ({entry.window})" if swept else entry.label
        trials.append(Trial(name, entry, _joined(entry, panel, parts)))
    return trials


def _shares_its_series(entry: Entry, panel: Panel) -> bool:
    one_fit = entry.protocol.refit_every is None or len(entry.protocol.origins) == 1
    return one_fit and isinstance(entry.model, LocalModel) and panel.n_series >= _MANY_SERIES


def _kind(block: _Block) -> str | None:
    return None if block.model.instant else block.model.label


def _key(block: _Block) -> str | None:
    return work_key(block.model, block.panel, "back-test", block.protocol, block.seed)


def _run(block: _Block) -> Tables:
    """A back-test as tables, which travel and store without the panel."""
    past = replay(*block)
    failures = pl.DataFrame(
        [(block.protocol.origins[at], row, why) for (at, row), why in past.failures.items()],
        schema={"origin": pl.Int64, "row": pl.Int64, "reason": pl.String},
        orient="row",
    )
    cells = {
        "point": past.point.ravel(),
        "observed": past.observed.ravel(),
        "grid": past.grid.reshape(-1, len(LEVELS)),
    }
    tables = {
        "cells": pl.DataFrame(cells),
        "failures": failures,
        "time": pl.DataFrame({"seconds": [past.seconds]}),
    }
    return tables | {FAILED: failures} if past.failed.all() else tables


def _joined(entry: Entry, panel: Panel, parts: Sequence[Tables]) -> Backtest:
    cells, failures, time = (
        pl.concat([part[name] for part in parts]) for name in ("cells", "failures", "time")
    )
    positions = {origin: at for at, origin in enumerate(entry.protocol.origins)}
    shape = (len(positions), panel.n_series, entry.protocol.horizon)
    return Backtest(
        model=entry.label,
        panel=panel,
        protocol=entry.protocol,
        point=cells["point"].to_numpy().reshape(shape),
        grid=cells["grid"].to_numpy().reshape(*shape, len(LEVELS)),
        observed=cells["observed"].to_numpy().reshape(shape),
        failures={(positions[origin], row): why for origin, row, why in failures.iter_rows()},
        seconds=float(np.sum(time["seconds"].to_numpy())),
    )
