"""The library beside its peers, all free to use every core. Imports are left out for both."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np

import epivane
from benchmarks import processes
from benchmarks.speed.bench import Bench, Row
from benchmarks.speed.series import ELSEWHERE, as_frame, weekly_counts
from epivane.core.quantiles import from_log
from epivane.core.scores import log_wis, wis

_HORIZON, _ORIGINS, _REFIT_EVERY = 4, 20, 5
_PEERS = {
    "arima": "statsforecast's AutoARIMA",
    "holt-winters": "statsforecast's AutoETS",
    "xgboost": "MLForecast",
    "lstm": "NeuralForecast",
}


def default_forecast(bench: Bench) -> Iterator[Row]:
    """Ours is the median over three sets of 1,000 series. The peers' 100 are scaled to 1,000."""
    counts, times = weekly_counts(3000), []
    epivane.forecast(as_frame(counts[:1]), _HORIZON)
    for frame in map(as_frame, np.split(counts, 3)):
        started = time.perf_counter()
        epivane.forecast(frame, _HORIZON).quantiles()
        times.append(time.perf_counter() - started)
    ours = median(times)
    for model in ("Chronos-2", "AutoARIMA"):
        job = {"model": model, "logs": np.log1p(counts[:100]), "horizon": _HORIZON}
        theirs = 10 * processes.run([bench.peers, processes.PEERS, "one_forecast"], job).seconds
        yield {"Peer": model, "Time": ours, "Peer's time": theirs, "Speed-up": theirs / ours}


def smoothing(bench: Bench) -> Iterator[Row]:
    """The second set of series played no part in the model's design."""
    for data, counts in (
        ("Japan's and Germany's notifiable diseases", weekly_counts(50)),
        ("Dengue, US diseases and German diarrhoea", weekly_counts(50, ELSEWHERE)),
    ):
        yield {"Series": data, **_rolling(bench, "holt-winters", counts)}


def rolling(bench: Bench) -> Iterator[Row]:
    counts, totals = weekly_counts(50), np.zeros(2)
    for model, peer in _PEERS.items():
        row = _rolling(bench, model, counts)
        totals += row["Time"], row["Peer's time"]
        yield {"Model": f"`{model}`", "Peer": peer, **row}
    together = {"Time": totals[0], "Peer's time": totals[1], "Speed-up": totals[1] / totals[0]}
    yield {"Model": "All four", "Peer": None} | dict.fromkeys(row) | together


def _rolling(bench: Bench, model: str, counts: np.ndarray) -> Row:
    """Our time includes starting any workers, the flat forecast and the scoring."""
    panel = epivane.read(as_frame(counts))
    design = {"refit_every": _REFIT_EVERY, "update": False, "from_first_case": False}
    epivane.compare(panel.take([0]), ["holt-winters"], _HORIZON, origins=2, **design)
    started = time.perf_counter()
    result = epivane.compare(panel, [model], _HORIZON, origins=_ORIGINS, **design)
    own = result.ranking.filter(model=model).row(0, named=True)
    seconds = time.perf_counter() - started
    job = {
        "model": model,
        "logs": np.log1p(counts),
        "horizon": _HORIZON,
        "levels": epivane.LEVELS.tolist(),
        "origins": _ORIGINS,
        "refit_every": _REFIT_EVERY,
    }
    answer = processes.run([bench.peers, processes.PEERS, "rolling"], job)
    observed = counts[:, -_ORIGINS * _HORIZON :].reshape(len(counts), _ORIGINS, _HORIZON)
    grid = from_log(answer.value)
    return {
        "Time": seconds,
        "Peer's time": answer.seconds,
        "Speed-up": answer.seconds / seconds,
        "WIS": own["wis"],
        "Peer's WIS": wis(grid, observed).mean(),
        "Log WIS": own["log_wis"],
        "Peer's log WIS": log_wis(grid, observed).mean(),
    }
