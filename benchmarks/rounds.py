"""Score nowcasts and forecasts of real hub rounds, paired with the teams' on the same cells:
`python -m benchmarks.rounds`."""

import json
import time
from pathlib import Path

import cyclopts
import numpy as np
import polars as pl

import epivane
from benchmarks.figures import report
from benchmarks.tasks import FOLDER, block_resamples

_CELL = ["round", "location", "date"]
_FORMATS = {
    "Ratio": "{:.3f}",
    "95% interval": "{:.2f}–{:.2f}",
    "95% covers": "{:.1%}",
    "CPU a round": "{:.3f} s",
}


def main(*, tasks: str = "", model: str = "auto", teams: bool = False) -> None:
    """A ratio is our mean log WIS over a team's; a task's figure is that over its hardest team.

    Args:
        tasks: A comma list of parts of task names.
        model: The model that forecasts.
        teams: Print the ratio to every team.
    """
    rows = []
    for folder in sorted((FOLDER / "rounds").iterdir()):
        if any(part in folder.name for part in tasks.split(",")):
            rows += _ratios(folder, model)
    table = pl.DataFrame(rows).sort("kind", "task", "ratio", descending=[True, False, True])
    hardest = table.unique(["kind", "task"], keep="first", maintain_order=True)
    rows = [_shown(row) for row in (table if teams else hardest).iter_rows(named=True)]
    if len(nowcasts := hardest.filter(kind="nowcast")):
        mean = np.exp(nowcasts["ratio"].log().mean())
        rows.insert(0, {"Task": "**Nowcasts**", "Team": "Geometric mean", "Ratio": mean})
    is_whole = not (tasks or teams) and model == "auto"
    report("rounds", rows, _FORMATS, command="python -m benchmarks.rounds", save=is_whole)


def _shown(row: dict) -> dict:
    return {
        "Task": f"`{row['task']}` {row['kind']}",
        "Team": row["team"],
        "Ratio": row["ratio"],
        "95% interval": (row["low"], row["high"]),
        "Cells": f"{row['cells']:,} of {row['of']:,}",
        "95% covers": row["95% holds"],
        "CPU a round": row["seconds"],
    }


def _ratios(folder: Path, model: str) -> list[dict]:
    about = json.loads((folder / "task.json").read_text(encoding="utf-8"))
    versions = pl.read_parquet(folder / "versions.parquet")
    versions = versions.rename({"value": "rate" if about["kind"] == "rate" else "cases"})
    entries = pl.read_parquet(folder / "teams.parquet")
    rows = []
    for (is_nowcast,), theirs in entries.group_by(pl.col("horizon") <= 0):
        truth = theirs.unique(_CELL).select(*_CELL, "observed")
        started = time.process_time()
        ours = pl.concat(
            _entry(versions, cells, about["levels"], None if is_nowcast else model)
            for _, cells in truth.group_by("round")
        )
        seconds = (time.process_time() - started) / truth["round"].n_unique()
        task = {"kind": "nowcast" if is_nowcast else "forecast", "task": folder.name}
        for (team,), own in theirs.group_by("model"):
            paired = _paired(own.join(ours, _CELL))
            rows.append(task | {"team": team, "of": len(own)} | paired | {"seconds": seconds})
    return rows


def _entry(
    versions: pl.DataFrame, truth: pl.DataFrame, levels: list[float], model: str | None
) -> pl.DataFrame:
    """One round's scores by cell, from the versions up to that round."""
    panel = epivane.read(versions.filter(pl.col("as_of") <= truth[0, "round"]))
    if model is None:
        quantiles = epivane.nowcast(panel).quantiles(levels)
    else:
        horizon = panel.calendar.index(truth["date"].max()) + 1 - panel.n_periods
        quantiles = epivane.forecast(panel, horizon, model).quantiles(levels)
    level, value, observed = pl.col("quantile"), pl.col("value"), pl.col("observed")
    excess = observed.log1p() - value.log1p()
    return (
        quantiles.join(truth, ["location", "date"])
        .group_by(_CELL)
        .agg(
            ours=2 * pl.max_horizontal(level * excess, (level - 1) * excess).mean(),
            covered=(value <= observed + 1e-6).filter(level == 0.025).all()
            & (value >= observed - 1e-6).filter(level == 0.975).all(),
        )
    )


def _paired(cells: pl.DataFrame) -> dict[str, float]:
    """The ratio, with a 95% interval from resampling blocks of rounds for both alike."""
    by_round = cells.group_by("round").agg(pl.col("ours", "log_wis").sum()).sort("round")
    ours, theirs = by_round["ours"].to_numpy(), by_round["log_wis"].to_numpy()
    picks = block_resamples(len(by_round))
    low, high = np.quantile(ours[picks].sum(1) / theirs[picks].sum(1), [0.025, 0.975])
    return {
        "cells": len(cells),
        "ratio": ours.sum() / theirs.sum(),
        "low": low,
        "high": high,
        "95% holds": cells["covered"].mean(),
    }


if __name__ == "__main__":
    cyclopts.run(main)
