"""The library beside its peers, all free to use every core."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import epivane
from benchmarks import processes
from benchmarks.speed.series import as_frame, weekly_counts
from epivane.core.quantiles import from_log
from epivane.core.scores import log_wis, wis

_HORIZON, _ORIGINS, _REFIT_EVERY = 4, 20, 5
_PEERS = {
    "arima": "statsforecast",
    "holt-winters": "statsforecast",
    "xgboost": "MLForecast",
    "lstm": "NeuralForecast",
}


def default_forecast(python: Path) -> Iterator[str]:
    """The peers take the first 100 series, and their time is scaled to the 1,000."""
    counts = weekly_counts(1000)
    frame = as_frame(counts)
    epivane.forecast(as_frame(counts[:1]), _HORIZON)
    started = time.perf_counter()
    epivane.forecast(frame, _HORIZON).quantiles()
    ours = time.perf_counter() - started
    yield f"1,000 weekly series: {ours:.2f} s"
    for model in ("AutoARIMA", "Chronos-2"):
        job = {"model": model, "logs": np.log1p(counts[:100]), "horizon": _HORIZON}
        theirs = 10 * processes.run([python, processes.PEERS, "one_forecast"], job).seconds
        yield f"  {model}: {theirs:.1f} s, {theirs / ours:.0f}× ours"


def rolling_comparison(python: Path) -> Iterator[str]:
    """Our times include starting the workers and their imports."""
    counts = weekly_counts(50)
    panel = epivane.read(as_frame(counts))
    observed = counts[:, -_ORIGINS * _HORIZON :].reshape(len(counts), _ORIGINS, _HORIZON)
    job = {
        "logs": np.log1p(counts),
        "horizon": _HORIZON,
        "levels": epivane.LEVELS.tolist(),
        "origins": _ORIGINS,
        "refit_every": _REFIT_EVERY,
    }
    totals = np.zeros(2)
    for model, peer in _PEERS.items():
        started = time.perf_counter()
        result = epivane.compare(
            panel,
            [model],
            _HORIZON,
            origins=_ORIGINS,
            refit_every=_REFIT_EVERY,
            update=False,
            from_first_case=False,
        )
        own = result.ranking.filter(model=model).row(0, named=True)
        seconds = time.perf_counter() - started
        answer = processes.run([python, processes.PEERS, "rolling"], job | {"model": model})
        grid = from_log(answer.value)
        totals += seconds, answer.seconds
        yield (
            f"{model}: {seconds:.1f} s against {peer}'s {answer.seconds:.1f} s; "
            f"WIS {own['wis']:.2f} against {wis(grid, observed).mean():.2f}; "
            f"log WIS {own['log_wis']:.3f} against {log_wis(grid, observed).mean():.3f}"
        )
    yield f"All four: {totals[0]:.1f} s against {totals[1]:.1f} s, {totals[1] / totals[0]:.1f}×"
