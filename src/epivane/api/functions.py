"""`forecast`, `compare`, `score` and `tune`: each makes a RunSpec of its keywords, and runs it."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from epivane.api.keywords import takes
from epivane.api.running import run
from epivane.api.steps.provenance import as_sources
from epivane.core.model.contract import Fitted, Model
from epivane.core.model.settings import settings_of
from epivane.core.work.workers import Jobs
from epivane.models.registry import ModelLike
from epivane.spec.options.data import Source
from epivane.spec.options.declaration import FilePath
from epivane.spec.options.search import Space, as_search
from epivane.spec.repeating import make_spec
from epivane.spec.run_spec import Command, RunSpec

if TYPE_CHECKING:
    from epivane.api.comparing import Comparison
    from epivane.api.forecasting import Result
    from epivane.api.tuning import Tuning

Models = str | Model | Sequence[ModelLike] | Mapping[str, ModelLike]
"""Names with commas, a list of models, or a mapping from labels to models."""


@takes(RunSpec("forecast").declared.values(), but=["models"])
def forecast(
    data: Source = None,
    horizon: int | None = None,
    model: ModelLike | Fitted | None = None,
    *,
    jobs: Jobs = None,
    config: FilePath | None = None,
    **options: Any,
) -> "Result":
    """Forecast every series in the data.

    Args:
        data: A panel, or whatever `read` takes.
        horizon: Periods to forecast; by default 14 days, 4 weeks or 3 months.
        model: A name, a model, or a fitted model, which is not fitted again; by default `auto`.
        jobs: Worker processes (by default, one a core), a Dask address, or an executor.
        config: A `run.toml` to take the files and options from; keywords override it.

    Example:
        result = epivane.forecast("cases.csv", horizon=4)
        result.quantiles([0.025, 0.5, 0.975])
    """
    chosen = _alone(model)
    result: Result = _run("forecast", data, config, jobs, options, horizon=horizon, models=chosen)
    if _is_adjusted(made_by := result.fitted.model):
        for remark in made_by.idle_settings(result.panel, result.horizon):
            warnings.warn(str(remark), stacklevel=2)
    return result


@takes(RunSpec("compare").declared.values())
def compare(
    data: Source = None,
    models: Models | None = None,
    horizon: int | None = None,
    *,
    jobs: Jobs = None,
    config: FilePath | None = None,
    **options: Any,
) -> "Comparison":
    """Back-test models on the same forecasts, beside the flat forecast, and rank them.

    Args:
        data: A panel, or whatever `read` takes.
        models: Names or models; by default auto, arima, holt-winters, prophet and lstm. A mapping
            labels them: `{"short": model("lstm", window=7), …}`.
        horizon: Periods to forecast; by default 14 days, 4 weeks or 3 months. A hold-out test
            forecasts all that is held out, and a walk-forward test one period.
        jobs: Worker processes (by default, one a core), a Dask address, or an executor.
        config: A `run.toml` to take the files and options from; keywords override it.

    Example:
        epivane.compare("cases.csv", ["auto", "seasonal"], horizon=4).ranking
    """
    result: Comparison = _run(
        "compare", data, config, jobs, options, horizon=horizon, models=models
    )
    return result


@takes(RunSpec("score").declared.values())
def score(
    entries: Source = None, data: Source = None, *, config: FilePath | None = None, **options: Any
) -> "Comparison":
    """Rank forecasts that were made elsewhere, against what was observed.

    Args:
        entries: A hubverse `model-output` folder, or a table of quantiles.
        data: What was observed: a panel, or whatever `read` takes.
        config: A `run.toml` to take the files and options from; keywords override it.

    Example:
        epivane.score("model-output", "target-hospital-admissions.csv").ranking
    """
    result: Comparison = _run("score", data, config, None, options, entries=entries)
    return result


@takes(RunSpec("tune").declared.values(), but=["models"])
def tune(
    data: Source = None,
    model: ModelLike | None = None,
    horizon: int | None = None,
    *,
    space: Space | None = None,
    jobs: Jobs = None,
    config: FilePath | None = None,
    **options: Any,
) -> "Tuning":
    """Search for the settings that best forecast the end of the data from what came before.

    Leave out any periods that you mean to test the tuned model on.

    Args:
        data: A panel, or whatever `read` takes.
        model: A model or its name. Settings that you have changed are not searched by default.
        horizon: Periods ahead to score; by default 14 days, 4 weeks or 3 months.
        space: The settings to search, each with a range `(low, high)`, a list of choices, or
            None for the model's own range. By default, all that have a range.
        jobs: Worker processes (by default, one a core), a Dask address, or an executor.
        config: A `run.toml` to take the files and options from; keywords override it.

    Example:
        epivane.tune("cases.csv", "seasonal", space={"seasons": [1, 2, 3]}, iterations=1).best
    """
    if space is not None:
        options["search"] = as_search(space)
    chosen = _alone(model)
    result: Tuning = _run("tune", data, config, jobs, options, horizon=horizon, models=chosen)
    return result


def _alone(model: ModelLike | Fitted | None) -> object:
    """Here a mapping is one model's settings, but as `models` it would be labels."""
    return [model] if isinstance(model, Mapping) else model


def _is_adjusted(model: Model) -> bool:
    declared = settings_of(type(model)).values()
    return any(getattr(model, each.name) != each.default for each in declared)


def _run(
    command: Command,
    data: Source,
    config: FilePath | None,
    jobs: Jobs,
    options: Mapping[str, Any],
    **named: Any,
) -> Any:
    named["jobs" if isinstance(jobs, int) else "scheduler"] = jobs
    given = {**options, **{name: value for name, value in named.items() if value is not None}}
    spec = make_spec(command, as_sources(data), config, **given)
    for notice in spec.repeat.notices if spec.repeat else ():
        warnings.warn(str(notice), stacklevel=3)
    return run(spec).result
