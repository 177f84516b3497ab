"""Score models on the benchmark, beside the peers: `python -m benchmarks.accuracy -m auto`."""

from pathlib import Path
from typing import Annotated

import cyclopts
import numpy as np
import polars as pl
from cyclopts import Parameter

import epivane
from benchmarks.figures import report
from benchmarks.tasks import FOLDER, SCORES, Task, block_resamples, load_tasks, score
from epivane.api.steps.choosing import chosen_models
from epivane.spec.run_spec import RunSpec

_COMMAND = "python -m benchmarks.accuracy"
_COUNTERPARTS = {"arima": "AutoARIMA", "holt-winters": "AutoETS", "prophet": "Prophet"}
_PEERS = ["FluSight-ensemble", "Chronos-2 on logs", "Chronos-2", *_COUNTERPARTS.values(), "flat"]
_PERIODS = pl.Enum(["day", "week", "month"])
_FORMATS = {
    **dict.fromkeys(["Log WIS", "Log WIS ratio", "WIS ratio", *_PEERS], "{:.3f}"),
    **dict.fromkeys(["50% covers", "95% covers", "Above the median"], "{:.1%}"),
    "95% interval": "{:.2f}–{:.2f}",
}


def main(
    *,
    models: Annotated[str, Parameter(name=["--models", "-m"])] = "auto",
    settings: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    tasks: Annotated[str | None, Parameter(name=["--tasks", "-t"])] = None,
    origins: int | None = None,
    locations: int | None = None,
    keep: Path = Path("checkpoints/accuracy"),
) -> None:
    """Score models through the public API. A ratio under 1 beats the best peer on that task.

    The classical models are set beside their counterparts among the peers instead.
    A thinned run cannot be set beside the peers, so it is set beside `flat` on the same cells.

    Args:
        models: A comma list of names.
        settings: As `--set` takes them.
        tasks: A comma list of parts of task names, such as `flu,dengue`.
        origins: Use only this many origins of each task.
        locations: Use only this many locations of each task.
        keep: The folder for each cell's scores, a Parquet file a model.
    """
    chosen = [task.thinned(origins, locations) for task in load_tasks(tasks and tasks.split(","))]
    published = pl.read_csv(FOLDER / "peers.csv", infer_schema_length=None)
    is_thinned = origins is not None or locations is not None
    if is_thinned:
        flat = _cells(epivane.model("flat"), chosen)
        published = (
            flat.group_by("task").agg(pl.col(SCORES).mean()).with_columns(peer=pl.lit("flat"))
        )
    keep.mkdir(parents=True, exist_ok=True)
    spec = RunSpec("compare").with_options(models=models, set=settings)
    for model in chosen_models(spec, "auto").values():
        cells = _cells(model, chosen)
        cells.write_parquet(keep / f"{model.name}-{origins or 'all'}-{locations or 'all'}.parquet")
        is_whole = not (is_thinned or tasks or settings)
        if model.name in _COUNTERPARTS and not is_thinned:
            rivals = published.filter(peer=_COUNTERPARTS[model.name])
            rows = _ratios(cells.filter(pl.col("task").is_in(rivals["task"].implode())), rivals)
            command = f"{_COMMAND} -m {model.name}"
            report(f"accuracy-{model.name}", rows, _FORMATS, command=command, save=is_whole)
            continue
        tables = {
            "accuracy": _ratios(cells, published),
            "accuracy-peers": _beside_peers(cells, published),
            "accuracy-rises": _rises(cells),
        }
        for name, rows in tables.items():
            report(name, rows, _FORMATS, command=_COMMAND, save=is_whole and model.name == "auto")
        seconds, failed = cells["seconds"].sum(), cells["stand_in"].mean()
        print(f"{model.name} took {seconds:.0f} s, with {failed:.1%} stand-ins.")


def _cells(model: epivane.Model, tasks: list[Task]) -> pl.DataFrame:
    def forecaster(known: pl.DataFrame, horizon: int) -> epivane.Forecast:
        return epivane.forecast(known, horizon, model)

    return pl.concat(score(task, forecaster) for task in tasks)


def _ratios(cells: pl.DataFrame, peers: pl.DataFrame) -> list[dict]:
    """Each ratio is over the peer that is best by that score."""
    rows, figures = [], {}
    for (task,), own in cells.partition_by("task", as_dict=True).items():
        best = peers.filter(task=task).sort("log_wis").row(0, named=True)
        mean = own.select(pl.col(SCORES).mean()).row(0, named=True)
        figures[task] = (
            mean["log_wis"] / best["log_wis"],
            _resampled(own) / best["log_wis"],
            mean["wis"] / peers.filter(task=task)["wis"].min(),
            mean["cover50"],
            mean["cover95"],
        )
        rows.append({"Task": f"`{task}`", "Peer": best["peer"], **_figures([figures[task]])})
    for label, is_hub in (("FluSight", {True}), ("Others", {False}), ("All", {True, False})):
        if group := [each for task, each in figures.items() if task.startswith("hub") in is_hub]:
            rows.append({"Task": f"**{label}**", "Peer": "", **_figures(group)})
    return rows


def _beside_peers(cells: pl.DataFrame, peers: pl.DataFrame) -> list[dict]:
    ours = cells.group_by("task", maintain_order=True).agg(pl.mean("log_wis")).rows()
    theirs = {(task, peer): value for task, peer, value in peers["task", "peer", "log_wis"].rows()}
    return [
        {"Task": f"`{task}`", "Log WIS": value}
        | {peer: theirs.get((task, peer)) for peer in _PEERS}
        for task, value in ours
    ]


def _rises(cells: pl.DataFrame) -> list[dict]:
    rises = cells.filter("rising").group_by("period").agg(pl.len(), pl.mean("above"))
    return [
        {"Data": f"By {period}", "Outcomes": count, "Above the median": above}
        for period, count, above in rises.sort(pl.col("period").cast(_PERIODS)).rows()
    ]


def _resampled(cells: pl.DataFrame) -> np.ndarray:
    """Mean log WIS in a circular block bootstrap of the origins. The peer's score is held fixed."""
    by_origin = cells.group_by("origin").agg(pl.col("log_wis").sum(), pl.len()).sort("origin")
    picks = block_resamples(len(by_origin))
    return by_origin["log_wis"].to_numpy()[picks].sum(1) / by_origin["len"].to_numpy()[picks].sum(1)


def _figures(rows: list[tuple]) -> dict:
    """Geometric means of the ratios, and plain means of the coverage."""
    ratio, resampled, counts, cover50, cover95 = map(np.array, zip(*rows, strict=True))
    return {
        "Log WIS ratio": np.exp(np.log(ratio).mean()),
        "95% interval": np.exp(np.quantile(np.log(resampled).mean(0), [0.025, 0.975])),
        "WIS ratio": np.exp(np.log(counts).mean()),
        "50% covers": cover50.mean(),
        "95% covers": cover95.mean(),
    }


if __name__ == "__main__":
    cyclopts.run(main)
