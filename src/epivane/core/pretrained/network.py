"""The network, written once: NumPy runs it to forecast, and JAX to train.

A gated residual trunk reads the past. A small head, shared by all horizons, joins the trunk's
summary to one horizon's inputs and gives the median and the gaps between quantiles.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.quantiles import LEVELS, MEDIAN

Array = Any
Weights = Mapping[str, Array]

_CHRISTMAS = 361 / 366


def holidays(phase: Floats) -> list[Floats]:
    """Nearness to the year's end. The date itself would let a network recite epidemics."""
    days = ((phase - _CHRISTMAS + 0.5) % 1 - 0.5) * 366
    return [np.exp(-(((days - centre) / 5) ** 2)) for centre in (-5, 2, 9, 16)]


def layer_shapes(
    past: int, ahead: int, width: int, depth: int, head: int
) -> dict[str, tuple[int, int]]:
    """The inputs and outputs of every dense layer."""
    shapes = {"embed": (past, width), "summary": (width, 2 * head + ahead), "ahead": (ahead, head)}
    for block in range(depth):
        shapes |= {f"block{block}.in": (width, 2 * width), f"block{block}.out": (width, width)}
    return shapes | {
        "head.in": (head, 2 * head),
        "head.out": (head, head),
        "quantiles": (head, len(LEVELS) + 1),
    }


def with_inputs(weights: Weights, past: int, ahead: int) -> Weights:
    """The same network for more inputs than it was trained on. The new ones come last."""
    more_past, more_ahead = (
        past - len(weights["embed.weight"]),
        ahead - len(weights["ahead.weight"]),
    )
    padding = {
        "embed.weight": ((0, more_past), (0, 0)),
        "ahead.weight": ((0, more_ahead), (0, 0)),
        "summary.weight": ((0, 0), (0, more_ahead)),
        "summary.bias": ((0, more_ahead),),
    }
    return {**weights, **{name: np.pad(weights[name], pads) for name, pads in padding.items()}}


def forward(
    weights: Weights,
    past: Array,
    ahead: Array,
    xp: ModuleType = np,
    dropout: Callable[[Array], Array] = lambda hidden: hidden,
) -> Array:
    """Quantiles (row, horizon, level) of log(1 + count) less the level. They cannot cross."""

    def dense(name: str, inputs: Array) -> Array:
        flat = inputs.reshape(-1, inputs.shape[-1]) @ weights[f"{name}.weight"]
        return (flat + weights[f"{name}.bias"]).reshape(*inputs.shape[:-1], -1)

    def normed(hidden: Array) -> Array:
        return hidden / xp.sqrt((hidden**2).mean(-1, keepdims=True) + 1e-5)

    def gated(name: str, hidden: Array) -> Array:
        value, gate = xp.split(dense(f"{name}.in", normed(hidden)), 2, -1)
        half = gate / 2
        return value * half * (1 + xp.tanh(half))

    hidden = dense("embed", past)
    for block in range(sum(name.endswith(".in.bias") for name in weights) - 1):
        hidden = hidden + dense(f"block{block}.out", dropout(gated(f"block{block}", hidden)))
    size = weights["ahead.bias"].shape[0]
    shift, gain, trust = xp.split(dense("summary", normed(hidden))[:, None], [size, 2 * size], -1)
    hidden = shift + (1 + gain) * dense("ahead", ahead)
    hidden = hidden + dense("head.out", gated("head", hidden))
    output = dense("quantiles", hidden)
    # The trunk also weighs the horizon's inputs directly, as a regression of this series' own.
    median = output[..., :1] + 0.2 * (trust * ahead).sum(-1, keepdims=True)
    gaps = xp.exp(xp.clip(output[..., 1:2] + output[..., 2:] - 2.5, -12, 3))
    return median + gaps @ _STEPS


# Each quantile is the median plus or minus the gaps that lie between them.
_GAP, _LEVEL = np.ogrid[: len(LEVELS) - 1, : len(LEVELS)]
_STEPS = (_GAP < _LEVEL).astype(np.float32) - (_GAP < MEDIAN)
