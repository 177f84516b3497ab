"""The networks, `flat` and NeuralForecast on the same cells of the twelve tasks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

import epivane
from benchmarks import processes
from benchmarks.tasks import Task, score
from epivane.core.arrays import interpolate
from epivane.core.model.contract import Prediction, settle
from epivane.core.periods import Period
from epivane.core.quantiles import from_log
from epivane.core.repairs import repaired
from epivane.models.neural.inputs.seasons import calendar_features

PEER_MODELS = ("lstm", "nbeats", "deepar")
# For all three, the best of identity, standard and robust on data from before the first origins.
_PEER_SCALER = "standard"
_PEER_WINDOWS = {Period.DAY: 28, Period.WEEK: 26, Period.MONTH: 24}
FORMATS = {"Log WIS": "{:.3f}", "WIS": "{:.2f}", "50% covers": "{:.0%}", "95% covers": "{:.0%}"}

Panels = dict[str, list[epivane.Panel]]


def read_panels(tasks: list[Task]) -> Panels:
    return {task.name: [epivane.read(task.known_at(at)) for at in task.origins] for task in tasks}


def ours(name: str, tasks: list[Task], panels: Panels, refit_every: int) -> pl.DataFrame:
    def forecasts(task: Task) -> Iterator[epivane.Forecast]:
        for position, panel in enumerate(panels[task.name]):
            if position % refit_every == 0:
                fitted = epivane.model(name).fit(panel, task.horizon)
            yield fitted.forecast(panel)

    cells = _scored(tasks, (forecast for task in tasks for forecast in forecasts(task)))
    return cells.with_columns(model=pl.lit(name))


def neuralforecast(
    name: str, tasks: list[Task], panels: Panels, refit_every: int, python: Path
) -> pl.DataFrame:
    origins = [
        peer_inputs(panel, task.horizon) | {"refit": position % refit_every == 0}
        for task in tasks
        for position, panel in enumerate(panels[task.name])
    ]
    job = {"model": name, "scaler": _PEER_SCALER, "levels": epivane.LEVELS.tolist()}
    command = [python, processes.PEERS, "neuralforecast_grids"]
    answer = processes.run(command, job | {"origins": origins})
    label, seen = f"NeuralForecast {name}", [panel for task in tasks for panel in panels[task.name]]
    forecasts = (
        settle(label, repaired(panel), Prediction(from_log(grid.astype(float))))
        for panel, grid in zip(seen, answer.value, strict=True)
    )
    return _scored(tasks, forecasts).with_columns(model=pl.lit(label))


def peer_inputs(panel: epivane.Panel, horizon: int) -> dict:
    """Logs without gaps, and the calendar that our networks get."""
    period, periods = panel.calendar.period, np.arange(panel.n_periods + horizon)
    yearly = panel.n_periods >= 3 * int(period.per_year)
    return {
        "logs": np.nan_to_num(np.log1p(interpolate(repaired(panel).values))),
        "calendar": calendar_features(panel.calendar, periods, "fourier", yearly),
        "window": _PEER_WINDOWS[period],
    }


def summary(cells: pl.DataFrame) -> pl.DataFrame:
    """Scores over `flat`'s, best first, on the cells that each model forecast itself."""
    keys = ["task", "origin", "location", "horizon"]
    flat = cells.filter(model="flat").select(*keys, "log_wis", "wis")
    own = cells.filter(~pl.col("stand_in")).join(flat, keys, suffix="_flat", maintain_order="left")
    ratios = own.group_by("model", "task", maintain_order=True).agg(
        *(pl.mean(name) / pl.mean(f"{name}_flat") for name in ("log_wis", "wis")),
        pl.mean("cover50", "cover95"),
    )
    shown = pl.col("model").str.replace(r"(\S+)$", "`$1`").alias("Model")
    overall = ratios.group_by(shown).agg(
        pl.col("log_wis").log().mean().exp().alias("Log WIS"),
        pl.col("wis").log().mean().exp().alias("WIS"),
        pl.mean("cover50").alias("50% covers"),
        pl.mean("cover95").alias("95% covers"),
        (pl.col("log_wis") < 1).sum().alias("Tasks where it beats `flat`"),
    )
    return overall.sort("Log WIS", "Model")


def _scored(tasks: list[Task], forecasts: Iterable[epivane.Forecast]) -> pl.DataFrame:
    """Score forecasts that come in the order of the tasks and their origins."""
    queue = iter(forecasts)
    return pl.concat(score(task, lambda *_: next(queue)) for task in tasks)
