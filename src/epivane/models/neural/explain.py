"""Why a network forecasts as it does: loss curves, SHAP values, attention and N-BEATS's stacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.model.contract import Fitted, State, Tables
from epivane.core.model.prediction import Reason
from epivane.core.panel import Panel
from epivane.core.work.seeds import derive_seed
from epivane.models.neural.inputs.examples import usable_origins
from epivane.models.neural.inputs.windows import Source, Windows
from epivane.models.neural.predict import Loaded, latest, load
from epivane.models.neural.runner import Runner
from epivane.models.neural.settings import DeepArSettings, NBeatsSettings, NeuralSettings

_REFERENCES = 32

Game = Callable[[Bools, Ints], Floats]
"""Outputs (row, output) when each row keeps the marked features (row, feature) of the case, and
takes the others from the reference case at its index."""


class Features(NamedTuple):
    """Names, and for each input of a window, the position of the feature that it belongs to."""

    names: list[str]
    owners: dict[str, Ints]


def explain(model: NeuralSettings, fitted: Fitted, panel: Panel) -> Tables:
    stacks = defaultdict(list, loss=list(loss_curves(fitted.state)))
    for group, loaded in load(model, fitted, panel):
        if isinstance(loaded, Reason):
            keys = pl.DataFrame(panel.key_columns(group.rows))
            stacks["failures"].append(keys.with_columns(reason=pl.lit(str(loaded))))
            continue
        rng = np.random.default_rng(derive_seed(fitted.seed, "shap", group.name))
        reported = loaded.source.own.seen.any(1)
        for name, values, part, labels, column in _arrays(loaded, rng):
            table = _long(values[reported], part, labels, column)
            rows = np.repeat(group.rows[reported], values[0].size)
            stacks[name].append(pl.DataFrame(panel.key_columns(rows)).hstack(table))
    return {name: pl.concat(stack) for name, stack in stacks.items() if stack}


def loss_curves(state: State) -> Iterator[pl.DataFrame]:
    for network in state["networks"]:
        for run in network["runs"]:
            yield pl.DataFrame(
                {
                    "network": network["name"],
                    "restart": np.full(len(run["training"]), run["restart"]),
                    "epoch": np.arange(1, len(run["training"]) + 1),
                    "training": run["training"],
                    "validation": pl.Series(run["validation"], nan_to_null=True),
                }
            )


def features_of(source: Source) -> Features:
    """Each lag of the target is a feature; any other input is one over its whole window."""
    past, known, static = source.names()
    lags = [f"{past[0]} lag {lag}" for lag in range(1, source.layout["window"] + 1)]
    located = ["location"] if source.model.embedding else []
    names = list(dict.fromkeys([*lags, *past[1:], *known, *static, *located]))

    def positions(labels: Sequence[str]) -> Ints:
        return np.array([names.index(label) for label in labels], dtype=int)

    owners = {
        "past": np.array([positions([lag, *past[1:]]) for lag in reversed(lags)]),
        "known": positions(known)[None],
        "static": positions(static),
    }
    if located:
        owners["place"] = positions(located)[0]
    return Features(names, owners)


def game_of(runner: Runner, features: Features, case: Windows, references: Windows) -> Game:
    """The scaled central forecast of one window, with some features taken from references."""

    def game(kept: Bools, picks: Ints) -> Floats:
        other = references.take(picks)
        mixed = {
            field: np.where(kept[:, owners], getattr(case, field), getattr(other, field))
            for field, owners in features.owners.items()
        }
        forecast = runner.forecast(case.take(0 * picks)._replace(**mixed))
        return forecast[..., forecast.shape[-1] // 2]

    return game


def shapley_values(game: Game, features: int, references: Ints, rng: np.random.Generator) -> Floats:
    """By (feature, output). They add up exactly to the case's output less the references' mean.

    Orders of the features are sampled (Štrumbelj and Kononenko 2014). Each reference gets a random
    one and its reverse, which is exact for pairwise interactions.
    """
    ranks = rng.permuted(np.tile(np.arange(features), (len(references), 1)), axis=1)
    ranks, references = np.vstack([ranks, features - 1 - ranks]), np.tile(references, 2)
    kept = ranks[:, None, :] < np.arange(features + 1)[:, None]
    outputs = game(kept.reshape(-1, features), np.repeat(references, features + 1))
    gains = np.diff(outputs.reshape(len(ranks), features + 1, -1), axis=1)
    return np.asarray(np.take_along_axis(gains, ranks[..., None], 1).mean(0))


def _arrays(
    loaded: Loaded, rng: np.random.Generator
) -> Iterator[tuple[str, Floats, str, Sequence[str] | Ints, str]]:
    """A table's name, values (location, step, part), the parts' heading and labels, and its own."""
    source, model = loaded.source, loaded.source.model
    features, spread = features_of(source), source.latest().spread[..., None]
    values = np.mean([_shap(source, each, features, rng) for each in loaded.runners], axis=0)
    # DeepAR's later steps depend on sampled values, not on the inputs alone.
    steps = 1 if isinstance(model, DeepArSettings) else None
    yield "shap", values[:, :steps] * spread, "feature", features.names, "value"
    seen = [each.inspect(latest(source, each)) for each in loaded.runners]
    inner = {name: np.mean([each[name] for each in seen], axis=0) for name in seen[0]}
    if "attention" in inner:
        lags = np.arange(1, source.layout["window"] + 1)
        yield "attention", inner["attention"][..., ::-1], "lag", lags, "weight"
    if isinstance(model, NBeatsSettings):
        yield "stacks", inner["stacks"] * spread, "stack", model.stacks, "value"


def _shap(source: Source, runner: Runner, features: Features, rng: np.random.Generator) -> Floats:
    """By (location, step, feature), against windows drawn from all the data."""
    cells, cases = np.argwhere(usable_origins(source)), latest(source, runner)
    references = source.cut(*rng.choice(cells, _REFERENCES).T) if len(cells) else cases
    picks, count = np.arange(references.size), len(features.names)
    games = (
        game_of(runner, features, cases.take(np.array([row])), references)
        for row in range(cases.size)
    )
    return np.array([shapley_values(game, count, picks, rng).T for game in games])


def _long(values: Floats, part: str, labels: Sequence[str] | Ints, column: str) -> pl.DataFrame:
    _, steps, parts = np.indices(values.shape).reshape(3, -1)
    return pl.DataFrame(
        {
            "horizon": steps + 1,
            part: pl.Series(labels).gather(parts),
            column: values.ravel().astype(float),
        }
    )
