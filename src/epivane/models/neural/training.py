"""The trainer: epochs, early stopping, and taking in newer data."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
from numpy.random import Generator

from epivane.core.arrays import Floats, Ints
from epivane.core.errors import ModelError
from epivane.models.neural.base import NeuralModel
from epivane.models.neural.descent import Descent
from epivane.models.neural.examples import examples
from epivane.models.neural.forecaster import Forecaster
from epivane.models.neural.windows import Source, Windows

# A new optimizer's first steps are large, and would undo some of what was learned.
_WARM_UP = 0.15


class Run(TypedDict):
    """One restart's weights, its losses by epoch, and the loss by which it is judged."""

    restart: int
    weights: dict[str, Floats]
    training: Floats
    validation: Floats
    loss: float


def train(source: Source, restart: int, rng: Generator) -> Run:
    """From random weights, until the epochs or the patience run out."""
    model = source.model
    training, validation = examples(source, model.validation, model.epochs, rng)
    descent = Descent(model, Forecaster.untrained(source, training, rng), rng)
    kept, lowest, waited, curve = descent.forecaster, np.inf, 0, []
    for order in _epochs(model, training, model.epochs, rng):
        fit = descent.run(training, order, np.full(len(order), model.learning_rate))
        score = fit if validation is None else descent.forecaster.mean_loss(validation)
        curve.append((fit, np.nan if validation is None else score))
        waited += 1
        if score < lowest or validation is None or model.patience is None:
            kept, lowest, waited = descent.forecaster, score, 0
        if waited == model.patience or not np.isfinite(fit):
            break
    losses = np.array(curve)
    run = Run(
        restart=restart,
        weights=_sound(kept, lowest),
        training=losses[:, 0].copy(),
        validation=losses[:, 1].copy(),
        loss=lowest,
    )
    return resume(source, run, model.final_epochs, rng) if model.final_epochs else run


def resume(source: Source, run: Run, epochs: int, rng: Generator) -> Run:
    """Train on all the periods, at a rate that falls to zero."""
    model = source.model
    training, _ = examples(source, 0, epochs, rng)
    start = Forecaster.untrained(source, training, rng).with_weights(run["weights"])
    descent, curve = Descent(model, start, rng), []
    for epoch, order in enumerate(_epochs(model, training, epochs, rng)):
        done = (epoch + (np.arange(len(order)) + 0.5) / len(order)) / epochs
        share = np.minimum(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        curve.append(descent.run(training, order, model.learning_rate * share))
    return run | {
        "weights": _sound(descent.forecaster, curve[-1]),
        "training": np.append(run["training"], curve),
        "validation": np.append(run["validation"], [np.nan] * epochs),
    }


def _epochs(model: NeuralModel, windows: Windows, count: int, rng: Generator) -> Iterator[Ints]:
    """Each epoch's batches by (step, window), with -1 to fill the last one."""
    wanted = min(windows.size, (model.batches or windows.size) * model.batch)
    queue = np.arange(0)
    for _ in range(count):
        if len(queue) < wanted:
            in_order = np.arange(windows.size)
            queue = np.append(queue, in_order if model.memory_size else rng.permutation(in_order))
        order, queue = queue[:wanted], queue[wanted:]
        yield np.append(order, np.full(-wanted % model.batch, -1)).reshape(-1, model.batch)


def _sound(forecaster: Forecaster, loss: float) -> dict[str, Floats]:
    weights = forecaster.weights()
    if not (np.isfinite(loss) and all(np.isfinite(array).all() for array in weights.values())):
        raise ModelError("Training diverged. Try a lower learning_rate, or a clip.")
    return weights
