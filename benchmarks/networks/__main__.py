"""`python -m benchmarks.networks accuracy|speed|longest`. Pin it to one core for the timings.

The peers need an environment of their own: `pip install keras tensorflow-cpu neuralforecast`.
"""

import time
from pathlib import Path

import cyclopts
import polars as pl

import epivane
from benchmarks.figures import report
from benchmarks.networks import accuracy as scoring
from benchmarks.networks.speed import race
from benchmarks.tasks import SHARED, load_tasks
from epivane.models.registry import BUILT_IN

NETWORKS = [name for name, home in BUILT_IN.items() if home.startswith("neural")]
_COMMAND = "python -m benchmarks.networks"
# The series that the network learns from, and the most epochs that any library may take.
_JOBS = ((1, 50), (8, 10))
app = cyclopts.App(help=__doc__)


@app.command
def accuracy(
    *,
    models: str | None = None,
    peers: Path | None = None,
    origins: int = 8,
    refit_every: int = 4,
    keep: Path = Path("checkpoints/networks"),
) -> None:
    """Score models on the twelve tasks.

    Args:
        models: A comma list; by default all.
        peers: The Python that has NeuralForecast.
        origins: Evenly spaced origins of each task.
        refit_every: Origins between fits.
        keep: The folder for each model's scores. Delete a file to score that model again.
    """
    tasks = [task.thinned(origins, None) for task in load_tasks()]
    panels, folder = scoring.read_panels(tasks), keep / f"{origins}-{refit_every}"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ["flat", *(models.split(",") if models else BUILT_IN)]:
        if not (file := folder / f"{name}.parquet").exists():
            scoring.ours(name, tasks, panels, refit_every).write_parquet(file)
        file = folder / f"peer-{name}.parquet"
        if peers and name in scoring.PEER_MODELS and not file.exists():
            scoring.neuralforecast(name, tasks, panels, refit_every, peers).write_parquet(file)
    rows = scoring.summary(pl.read_parquet(folder / "*.parquet")).to_dicts()
    is_whole = bool(peers) and (models, origins, refit_every) == (None, 8, 4)
    command = f"{_COMMAND} accuracy --peers PYTHON"
    report("every-model", rows, scoring.FORMATS, command=command, save=is_whole)


@app.command
def speed(peers: Path) -> None:
    """Time ten restarts of one LSTM to the same validation loss in each library.

    Args:
        peers: The Python that has Keras and NeuralForecast.
    """
    rows = [row for job in _JOBS for row in race(peers, *job)]
    formats = {"CPU": "{:.1f} s", "With imports": "{:.1f} s", "Final loss": "{:.3g}"}
    report("networks-training", rows, formats, command=f"{_COMMAND} speed PYTHON")


@app.command
def longest() -> None:
    """Time a fit and a 14-day forecast of New Zealand's 1,143 days of COVID-19 cases."""
    file = SHARED / "studies" / "jhu_csse" / "time_series_covid19_confirmed_global.csv"
    panel, rows = epivane.read(file, locations="New Zealand"), []
    for name in (*NETWORKS, "arima-narnn", "sir-seq2seq"):
        started = time.process_time()
        epivane.model(name).fit(panel, 14).forecast(panel)
        rows.append({"Model": f"`{name}`", "CPU": time.process_time() - started})
    report("networks-longest", rows, {"CPU": "{:.1f} s"}, command=f"{_COMMAND} longest")


app()
