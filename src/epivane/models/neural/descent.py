"""The compiled inner loop: many steps of gradient descent in one call.

Rates, penalties and the number of steps are values, not constants, and windows come in rounds of
one size. So one program serves every series, origin, restart and most of a tuner's candidates.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from epivane.core.arrays import Floats, Ints
from epivane.models.neural.base import NeuralModel
from epivane.models.neural.forecaster import Forecaster
from epivane.models.neural.layers import Dropout
from epivane.models.neural.windows import Tensor, Windows

_WINDOWS_IN_A_ROUND = 1024
_OPTIMIZERS = {"adam": optax.scale_by_adam, "adamax": optax.scale_by_adamax, "sgd": optax.identity}


class _Knobs(NamedTuple):
    dropout: Tensor
    attention_dropout: Tensor
    l1: Tensor
    l2: Tensor
    clip: Tensor


class _Progress(NamedTuple):
    weights: Any
    moments: Any
    memory: Tensor
    total_loss: Tensor


class Descent:
    """A forecaster in training, with its optimizer's state."""

    def __init__(self, model: NeuralModel, forecaster: Forecaster, rng: np.random.Generator):
        self.forecaster, self._model, self._rng = forecaster, model, rng
        size = sum(array.size for array in jax.tree.leaves(forecaster))
        self._moments = _OPTIMIZERS[model.optimizer]().init(np.zeros(size, np.float32))
        attention_dropout = getattr(model, "attention_dropout", 0)
        knobs = [model.dropout, attention_dropout, model.l1, model.l2, model.clip or np.inf]
        self._knobs = _Knobs(*np.array(knobs, np.float32))

    def run(self, windows: Windows, order: Ints, rates: Floats) -> float:
        """A step for each batch of `order` (step, window), at its rate. Returns the mean loss."""
        length = max(1, _WINDOWS_IN_A_ROUND // self._model.batch)
        memory = np.zeros((self._model.batch, self._model.memory_size), np.float32)
        progress = _Progress(self.forecaster, self._moments, memory, np.float32(0))
        for start in range(0, len(order), length):
            steps = np.arange(start, start + length).clip(max=len(order) - 1)
            progress = _descend(
                progress,
                windows.take(order[steps]),
                rates[steps].astype(np.float32),
                self._rng.integers(2**32, size=length, dtype=np.uint32),
                min(length, len(order) - start),
                self._knobs,
                self._model.optimizer,
            )
        self.forecaster, self._moments = progress.weights, progress.moments
        return float(progress.total_loss) / max(float(windows.weight[order[order >= 0]].sum()), 1)


@partial(jax.jit, static_argnames="optimizer")
def _descend(
    progress: _Progress,
    batches: Windows,
    rates: Array,
    seeds: Array,
    steps: int,
    knobs: _Knobs,
    optimizer: str,
) -> _Progress:
    # As one vector, all the weights are updated by one small kernel.
    weights, rebuild = ravel_pytree(progress.weights)

    def objective(weights: Array, batch: Windows, seed: Array) -> tuple[Array, Array]:
        drop = Dropout(seed, knobs.dropout, knobs.attention_dropout)
        total, _ = rebuild(weights).assess(batch, drop)
        return total / jnp.maximum(batch.weight.sum(), 1), total

    def step(index: Array, now: _Progress) -> _Progress:
        batch = batches.each(lambda array: array[index])._replace(memory=now.memory)
        gradient, total = jax.grad(objective, has_aux=True)(now.weights, batch, seeds[index])
        gradient += knobs.l1 * jnp.sign(now.weights) + 2 * knobs.l2 * now.weights
        gradient *= jnp.minimum(1, knobs.clip / jnp.linalg.norm(gradient))
        direction, moments = _OPTIMIZERS[optimizer]().update(gradient, now.moments)
        memory = rebuild(now.weights).network.remember(batch)
        weights = now.weights - rates[index] * direction
        return _Progress(weights, moments, memory, now.total_loss + total)

    after: _Progress = jax.lax.fori_loop(0, steps, step, progress._replace(weights=weights))
    return after._replace(weights=rebuild(after.weights))
