"""The twelve forecast tasks, and the scoring of a model on one through the public API."""

import datetime as dt
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import epivane
from epivane.core.arrays import Bools, Floats
from epivane.core.periods import Period
from epivane.core.scores import covered, log_wis, wis

SHARED = Path(os.environ.get("EPIVANE_SHARED", Path(__file__).parents[2] / "shared"))
FOLDER = SHARED / "benchmark"
SCORES = ["wis", "log_wis", "cover50", "cover95"]
_RESAMPLES = 2000


@dataclass(frozen=True)
class Task:
    name: str
    horizon: int
    origins: list[dt.date]
    truth: pl.DataFrame
    versions: pl.DataFrame | None

    def thinned(self, origins: int | None, locations: int | None) -> "Task":
        """Evenly spaced origins and locations, for slow models."""
        names = self.truth["location"].unique().sort().to_list()
        kept = pl.col("location").is_in(_evenly(names, locations))
        versions = None if self.versions is None else self.versions.filter(kept)
        thin = _evenly(self.origins, origins)
        return Task(self.name, self.horizon, thin, self.truth.filter(kept), versions)

    def known_at(self, origin: dt.date) -> pl.DataFrame:
        if self.versions is None:
            return self.truth.filter(pl.col("date") <= origin)
        return self.versions.filter(pl.col("as_of") <= origin)


def load_tasks(names: list[str] | None = None) -> list[Task]:
    if not FOLDER.is_dir():
        raise SystemExit(f"There is no benchmark in {FOLDER}. Set EPIVANE_SHARED.")
    tasks = []
    for name, about in json.loads((FOLDER / "tasks.json").read_text(encoding="utf-8")).items():
        if not names or any(wanted in name for wanted in names):
            file = FOLDER / "tasks" / f"{name}.vintages.parquet"
            versions = pl.read_parquet(file).rename({"origin": "as_of"}) if file.exists() else None
            origins = [dt.date.fromisoformat(origin) for origin in about["origins"]]
            truth = pl.read_parquet(FOLDER / "tasks" / f"{name}.parquet")
            tasks.append(Task(name, about["horizon"], origins, truth, versions))
    return tasks


def score(task: Task, forecaster: Callable[[pl.DataFrame, int], epivane.Forecast]) -> pl.DataFrame:
    """A row of scores for each origin, location and horizon that has an observation."""
    parts = []
    for origin in task.origins:
        started = time.perf_counter()
        result = forecaster(task.known_at(origin), task.horizon)
        seconds = time.perf_counter() - started
        cells = result.table().join(task.truth, ["location", "date"], "left", maintain_order="left")
        grid = result.grid.reshape(len(cells), -1)
        period = result.panel.calendar.period
        observed = cells["value"].cast(float).to_numpy()
        parts.append(
            cells.select("location", "horizon", "value").with_columns(
                origin=origin,
                stand_in=cells["model"] != result.model,
                seconds=seconds / len(cells),
                wis=wis(grid, observed),
                log_wis=log_wis(grid, observed),
                above=np.sign(observed - result.point.ravel()) / 2 + 0.5,
                rising=np.repeat(is_rising(result.panel.values, period), task.horizon),
                period=pl.lit(period.value),
                cover50=covered(grid, observed, 0.5),
                cover95=covered(grid, observed, 0.95),
            )
        )
    scored = pl.concat(parts).drop_nulls("value").drop("value")
    is_hub_total = (pl.col("location") == "US") & (task.versions is not None)
    return scored.filter(~is_hub_total).with_columns(task=pl.lit(task.name))


def is_rising(counts: Floats, period: Period) -> Bools:
    """By row, whether it ends in three rises in a row that double a count of 20 or more.

    Days are summed to weeks.
    """
    days = period.stride
    if counts.shape[1] < 4 * days:
        return np.zeros(len(counts), dtype=bool)
    last = counts[:, -4 * days :].reshape(len(counts), 4, days).sum(-1)
    doubled = (last[:, 0] >= 20) & (last[:, -1] >= 2 * last[:, 0])
    return np.asarray(doubled & (np.diff(last) > 0).all(1))


def block_resamples(count: int) -> np.ndarray:
    """Positions (resample, position) in a circular block bootstrap of so many origins."""
    block = max(1, round(count ** (1 / 3)))
    starts = np.random.default_rng(count).integers(count, size=(_RESAMPLES, -(-count // block), 1))
    return (starts + np.arange(block)).reshape(_RESAMPLES, -1)[:, :count] % count


def _evenly(items: list, count: int | None) -> list:
    if count is None or count >= len(items):
        return items
    return [items[int(at)] for at in (np.arange(count) + 0.5) * len(items) / count]
