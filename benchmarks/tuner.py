"""The Honey Badger Algorithm beside random search: `python -m benchmarks.tuner`."""

import itertools
from collections.abc import Callable

import cyclopts
import numpy as np
import polars as pl

import epivane
from benchmarks.tasks import load_tasks
from epivane.core.replay import Protocol, replay, rolling_origins
from epivane.core.scores import log_wis
from epivane.evaluation.tuning.search import Search

METHODS = ("honey-badger", "random")
BUDGETS = ((10, 5), (20, 15), (30, 200))
app = cyclopts.App()


def _rosenbrock(x: np.ndarray) -> np.ndarray:
    return (100 * (x[:, 1:] + 1 - (x[:, :-1] + 1) ** 2) ** 2 + x[:, :-1] ** 2).sum(1)


def _ackley(x: np.ndarray) -> np.ndarray:
    bowl = 20 * np.exp(-0.2 * np.sqrt((x**2).mean(1)))
    return 20 + np.e - bowl - np.exp(np.cos(2 * np.pi * x).mean(1))


# Each is zero at zero, beside the usual width of its domain.
FUNCTIONS = {
    "sphere": (lambda x: (x**2).sum(1), 10.24),
    "rosenbrock": (_rosenbrock, 4.096),
    "rastrigin": (lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(1), 10.24),
    "ackley": (_ackley, 65.536),
}


def shifted(name: str, optimum: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A test function on the unit box. Digging favours the origin, so the optimum is moved."""
    function, width = FUNCTIONS[name]
    return lambda points: function(width * (points - optimum))


@app.default
def functions(dimensions: int = 5, seeds: int = 30) -> None:
    """The median best value of standard functions, whose optimum is 0 at a random place."""
    rows = []
    for name, (badgers, iterations), seed in itertools.product(FUNCTIONS, BUDGETS, range(seeds)):
        score = shifted(name, np.random.default_rng(seed).uniform(0.15, 0.85, dimensions))
        row = {"function": name, "points": badgers * (iterations + 1)}
        for method in METHODS:
            search = Search(method=method, badgers=badgers, iterations=iterations)
            _, row[method] = search.minimise(score, dimensions, seed)
        rows.append(row)
    _show(pl.DataFrame(rows), ["function", "points"], pl.col(METHODS).median())


@app.command
def models(
    model: str = "bayesian-linear",
    tasks: str = "srilanka,france,tbe",
    locations: int = 4,
    horizon: int = 2,
    seeds: int = 3,
) -> None:
    """Mean log WIS of a tuned model, on its validation range and on a later, unseen year."""
    rows = []
    for task, seed in itertools.product(load_tasks(tasks.split(",")), range(seeds)):
        panel = epivane.read(task.thinned(None, locations).truth)
        year = round(panel.calendar.period.per_year)
        panel = panel.since(panel.n_periods - 6 * year)
        seen = panel.until(panel.n_periods - 1 - year)
        later = Protocol(
            horizon, rolling_origins(panel, horizon, year // horizon), refit_every=None
        )
        tunings = {
            m: epivane.tune(seen, model, horizon, method=m, seed=seed, jobs=1) for m in METHODS
        }
        scores = {name: tuning.score for name, tuning in tunings.items()}
        scores["untuned"] = tunings["random"].untuned_score
        rows.append({"task": task.name, "range": "validation", **scores})
        chosen = {name: tuning.best for name, tuning in tunings.items()}
        for name, each in (chosen | {"untuned": epivane.model(model)}).items():
            past = replay(each, panel, later, seed)
            scores[name] = log_wis(past.grid, past.observed)[past.scorable].mean()
        rows.append({"task": task.name, "range": "later year", **scores})
    _show(pl.DataFrame(rows), ["task", "range"], pl.col(*METHODS, "untuned").mean())


def _show(runs: pl.DataFrame, keys: list[str], summary: pl.Expr) -> None:
    wins = (pl.col("honey-badger") < pl.col("random")).mean().alias("badger wins")
    table = runs.group_by(keys, maintain_order=True).agg(summary, wins)
    with pl.Config(tbl_rows=-1, tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True):
        print(table.with_columns(pl.col(pl.Float64).round_sig_figs(3)))


if __name__ == "__main__":
    app()
