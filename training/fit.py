"""Training in JAX: teachers on what followed, and one network on the teachers' average."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from epivane.core.arrays import Floats, blocks
from epivane.core.pretrained.network import Array, Weights, forward, layer_shapes
from epivane.core.quantiles import LEVELS, deviation, normal_scores
from training.examples import Examples

Loss = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Recipe:
    """Without `muon`, the optimiser is AdamW. The two err differently, which helps an average."""

    steps: int
    width: int = 128
    depth: int = 3
    head: int = 64
    dropout: float = 0.1
    batch: int = 768
    muon: bool = True
    learning_rate: float = 0.004
    weight_decay: float = 0.1


def fit(examples: Examples, recipe: Recipe, seed: int) -> Weights:
    return _descend(examples, examples.change, _pinball, recipe, seed)


def distil(examples: Examples, teachers: Sequence[Weights], recipe: Recipe, seed: int) -> Weights:
    """One network that gives the teachers' mean quantiles, raised by the examples' `lift`."""

    @jax.jit
    def taught(teachers: Sequence[Weights], past: Array, ahead: Array) -> Array:
        inputs = past.astype(jnp.float32), ahead.astype(jnp.float32)
        return sum(forward(each, *inputs, xp=jnp) for each in teachers) / len(teachers)

    teachers = jax.device_put(teachers)
    targets = np.empty((*examples.change.shape, len(LEVELS)), np.float16)
    for rows in blocks(len(targets), recipe.width):
        grid = np.asarray(taught(teachers, examples.past[rows], examples.ahead[rows]))
        targets[rows] = grid + (examples.lift[rows] * deviation(grid))[..., None]
    return _descend(examples, targets, _departure, recipe, seed)


def _pinball(quantiles: Array, change: Array) -> Array:
    excess = jnp.nan_to_num(change)[..., None] - quantiles
    return jnp.maximum(LEVELS * excess, (LEVELS - 1) * excess).mean(-1) * ~jnp.isnan(change)


def _departure(quantiles: Array, targets: Array) -> Array:
    """About what it costs in pinball loss to stray from the teachers."""
    targets = targets.astype(jnp.float32)
    scale = (targets[..., -4:-3] - targets[..., 3:4]) / 8 + 0.02
    return (jnp.hypot(quantiles - targets, scale) * np.exp(-(normal_scores() ** 2) / 4)).mean(-1)


def _descend(examples: Examples, targets: Floats, loss: Loss, recipe: Recipe, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = _initial(rng, examples, recipe)
    optimiser = _optimiser(weights, recipe)

    def mean_loss(weights: Weights, batch: tuple[Array, ...], kept: Array) -> Array:
        past, ahead, wanted, weight = batch
        masks, inputs = iter(kept), (past.astype(jnp.float32), ahead.astype(jnp.float32))
        quantiles = forward(weights, *inputs, xp=jnp, dropout=lambda hidden: hidden * next(masks))
        return (loss(quantiles, wanted) * weight).mean()

    @partial(jax.jit, donate_argnums=(0, 1))
    def step(
        weights: Weights, state: Any, batch: tuple[Array, ...], kept: Array
    ) -> tuple[Weights, Any]:
        gradients = jax.grad(mean_loss)(weights, batch, kept)
        updates, state = optimiser.update(gradients, state, weights)
        return optax.apply_updates(weights, updates), state

    state = optimiser.init(weights)
    # Rows of one pool of dropout masks serve every step, at a fraction of the cost of fresh ones.
    masks = (rng.random((8 * recipe.batch, recipe.width)) >= recipe.dropout) / (1 - recipe.dropout)
    masks = masks.astype(np.float32)
    pool = len(examples.past)
    epochs = recipe.steps * recipe.batch // pool + 1
    order = np.concatenate([rng.permutation(pool) for _ in range(epochs)])
    columns = examples.past, examples.ahead, targets, examples.weight
    for rows in order[: recipe.steps * recipe.batch].reshape(recipe.steps, -1):
        kept = masks[rng.integers(len(masks), size=(recipe.depth, recipe.batch))]
        weights, state = step(weights, state, tuple(column[rows] for column in columns), kept)
    return {name: np.asarray(weight) for name, weight in weights.items()}


def _optimiser(weights: Weights, recipe: Recipe) -> optax.GradientTransformation:
    warmup, rate = min(200, recipe.steps // 10), recipe.learning_rate
    if not recipe.muon:
        schedule = optax.warmup_cosine_decay_schedule(0, rate, warmup, recipe.steps)
        adamw = optax.adamw(schedule, b2=0.98, weight_decay=recipe.weight_decay)
        return optax.chain(optax.clip_by_global_norm(1), adamw)
    schedule = optax.join_schedules(
        [
            optax.linear_schedule(0, rate, warmup),
            optax.linear_schedule(rate, 0, recipe.steps - warmup),
        ],
        [warmup],
    )
    muon = optax.chain(
        optax.trace(0.95, nesterov=True),
        optax.stateless_with_tree_map(lambda update, _: _orthogonal(update)),
        optax.add_decayed_weights(recipe.weight_decay),
        optax.scale_by_learning_rate(schedule),
    )
    # Muon is for the hidden matrices.
    is_hidden = {name: x.ndim > 1 and "quantiles" not in name for name, x in weights.items()}
    return optax.multi_transform({True: muon, False: optax.adam(schedule, b2=0.98)}, is_hidden)


def _orthogonal(update: Array) -> Array:
    """With singular values near 1, by Newton-Schulz steps, and at the size of Adam's updates."""
    is_tall = update.shape[0] > update.shape[1]
    x = (update.T if is_tall else update) / (jnp.linalg.norm(update) + 1e-12)
    for _ in range(4):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return 0.2 * max(update.shape) ** 0.5 * (x.T if is_tall else x)


def _initial(rng: np.random.Generator, examples: Examples, recipe: Recipe) -> Weights:
    sizes = (
        examples.past.shape[-1],
        examples.ahead.shape[-1],
        recipe.width,
        recipe.depth,
        recipe.head,
    )
    weights: dict[str, Floats] = {}
    for name, (inputs, outputs) in layer_shapes(*sizes).items():
        gain = 0.1 if name.endswith(("out", "summary", "quantiles")) else 1
        weights[f"{name}.weight"] = rng.normal(0, gain / np.sqrt(inputs), (inputs, outputs))
        weights[f"{name}.bias"] = np.zeros(outputs)
    return {name: jnp.asarray(weight, jnp.float32) for name, weight in weights.items()}
