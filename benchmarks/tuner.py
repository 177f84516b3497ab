"""The Honey Badger Algorithm beside random search: `python -m benchmarks.tuner`."""

from collections.abc import Callable

import cyclopts
import numpy as np

import epivane
from benchmarks.figures import report
from benchmarks.tasks import load_tasks
from epivane.core.replay import Protocol, replay, rolling_origins
from epivane.core.scores import log_wis
from epivane.evaluation.tuning.search import Search

METHODS = {"honey-badger": "Honey Badger", "random": "Random"}
BUDGETS = ((10, 5), (20, 15), (30, 200))
_COMMAND = "python -m benchmarks.tuner"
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
    budgets = {
        f"{badgers * (rounds + 1):,} points": (badgers, rounds) for badgers, rounds in BUDGETS
    }
    rows = [
        {"Function": name.capitalize()}
        | {
            heading: [_median_best(name, method, *budget, dimensions, seeds) for method in METHODS]
            for heading, budget in budgets.items()
        }
        for name in FUNCTIONS
    ]
    formats, is_default = dict.fromkeys(budgets, "{:.3g} / {:.3g}"), (dimensions, seeds) == (5, 30)
    report("tuner-functions", rows, formats, command=_COMMAND, save=is_default)


def _median_best(
    name: str, method: str, badgers: int, iterations: int, dimensions: int, seeds: int
) -> float:
    search, best = Search(method=method, badgers=badgers, iterations=iterations), []
    for seed in range(seeds):
        score = shifted(name, np.random.default_rng(seed).uniform(0.15, 0.85, dimensions))
        best.append(search.minimise(score, dimensions, seed)[1])
    return float(np.median(best))


@app.command
def models(model: str = "bayesian-linear", horizon: int = 2, seeds: int = 2) -> None:
    """Mean log WIS of a tuned model, on its validation range and on a later, unseen year."""
    rows = []
    for task in load_tasks(["srilanka", "france", "tbe"]):
        panel = epivane.read(task.thinned(None, 4).truth)
        runs = [_scores(model, panel, horizon, seed) for seed in range(seeds)]
        means = {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}
        rows.append({"Task": f"`{task.name}`", **means})
    formats = dict.fromkeys(means, "{:.3f}, {:.3f}")
    is_default = (model, horizon, seeds) == ("bayesian-linear", 2, 2)
    report("tuner-models", rows, formats, command=f"{_COMMAND} models", save=is_default)


def _scores(
    model: str, panel: epivane.Panel, horizon: int, seed: int
) -> dict[str, tuple[float, float]]:
    year = round(panel.calendar.period.per_year)
    panel = panel.since(panel.n_periods - 6 * year)
    seen = panel.until(panel.n_periods - 1 - year)
    later = Protocol(horizon, rolling_origins(panel, horizon, year // horizon), refit_every=None)

    def afterwards(chosen: epivane.Model) -> float:
        past = replay(chosen, panel, later, seed)
        return log_wis(past.grid, past.observed)[past.scorable].mean()

    scores = {}
    for method, label in METHODS.items():
        tuning = epivane.tune(seen, model, horizon, method=method, seed=seed, jobs=1)
        scores[label] = tuning.score, afterwards(tuning.best)
    return {"Untuned": (tuning.untuned_score, afterwards(epivane.model(model))), **scores}


if __name__ == "__main__":
    app()
