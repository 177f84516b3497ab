"""`python -m benchmarks.networks accuracy|speed|longest`. Pin it to one core for the timings.

The peers need an environment of their own: `pip install keras tensorflow-cpu neuralforecast`.
"""

import time
from pathlib import Path

import cyclopts
import polars as pl

import epivane
from benchmarks.networks import accuracy as scoring
from benchmarks.networks.speed import race
from benchmarks.tasks import SHARED, load_tasks
from epivane.models.registry import BUILT_IN

NETWORKS = ",".join(name for name, home in BUILT_IN.items() if home.startswith("neural"))
app = cyclopts.App(help=__doc__)


@app.command
def accuracy(
    *,
    models: str = NETWORKS,
    peers: Path | None = None,
    origins: int = 8,
    refit_every: int = 4,
    keep: Path = Path("checkpoints/networks"),
) -> None:
    """Score the networks on the twelve tasks.

    Args:
        models: A comma list.
        peers: The Python that has NeuralForecast.
        origins: Evenly spaced origins of each task.
        refit_every: Origins between fits.
        keep: The folder for each model's scores. Delete a file to score that model again.
    """
    tasks = [task.thinned(origins, None) for task in load_tasks()]
    panels, folder = scoring.read_panels(tasks), keep / f"{origins}-{refit_every}"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ["flat", *models.split(",")]:
        if not (file := folder / f"{name}.parquet").exists():
            scoring.ours(name, tasks, panels, refit_every).write_parquet(file)
        file = folder / f"peer-{name}.parquet"
        if peers and name in scoring.PEER_MODELS and not file.exists():
            scoring.neuralforecast(name, tasks, panels, refit_every, peers).write_parquet(file)
    _show(scoring.summary(pl.read_parquet(folder / "*.parquet")))


@app.command
def speed(peers: Path, *, locations: int = 1, epochs: int = 50) -> None:
    """Time ten restarts of one LSTM to the same validation loss in each library.

    Args:
        peers: The Python that has Keras and NeuralForecast.
        locations: Series that the network learns from.
        epochs: The most that any library may take.
    """
    _show(race(peers, locations, epochs))


@app.command
def longest(*, models: str = f"{NETWORKS},arima-narnn,sir-seq2seq") -> None:
    """Time a fit and a 14-day forecast of New Zealand's 1,143 days of COVID-19 cases."""
    file = SHARED / "studies" / "jhu_csse" / "time_series_covid19_confirmed_global.csv"
    panel, seconds = epivane.read(file, locations="New Zealand"), {}
    for name in models.split(","):
        started = time.process_time()
        epivane.model(name).fit(panel, 14).forecast(panel)
        seconds[name] = time.process_time() - started
    print(panel)
    _show(pl.DataFrame({"model": list(seconds), "CPU seconds": list(seconds.values())}))


def _show(table: pl.DataFrame) -> None:
    layout = {"tbl_rows": -1, "tbl_cols": -1, "tbl_width_chars": 400, "tbl_formatting": "MARKDOWN"}
    with pl.Config(**layout, float_precision=3, tbl_hide_column_data_types=True):
        print(table)


app()
