"""From a history to quantiles of what follows, by one pass of the networks."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from epivane.core.arrays import Floats, Ints
from epivane.core.pretrained.features import INPUTS, features
from epivane.core.pretrained.network import Weights, forward, with_inputs
from epivane.core.pretrained.weights import load_networks
from epivane.core.pretrained.windows import History

SHIPPED = Path(__file__).with_name("weights.safetensors")


def log_quantiles(
    history: History,
    rows: Ints,
    origins: Ints,
    horizons: Ints,
    doubt: Floats | None = None,
    weights: Path | None = None,
) -> Floats:
    """Of log(1 + count) by (row, horizon, level), for `horizons` by (row, horizon).

    `doubt` holds the rows' `doubt_figures`, where their latest values are a nowcast.
    """
    windows = history.windows(rows, origins)
    inputs = features(windows if doubt is None else replace(windows, doubt=doubt), horizons)
    networks = _networks(weights or SHIPPED)
    changes = sum(forward(network, inputs.past, inputs.ahead) for network in networks)
    return np.asarray(inputs.level[:, None, None] + changes / len(networks))


@cache
def _networks(path: Path) -> list[Weights]:
    """Weights of an earlier format know fewer inputs, and take no notice of the rest."""
    return [with_inputs(network, *INPUTS) for network in load_networks(path)]
