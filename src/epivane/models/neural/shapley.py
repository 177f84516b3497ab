"""Shapley values by sampling orders of the features (Štrumbelj and Kononenko 2014)."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from epivane.core.arrays import Bools, Floats, Ints

Game = Callable[[Bools, Ints], Floats]
"""Outputs (row, output) when each row keeps the marked features (row, feature) of the case, and
takes the others from the reference case at its index."""


def shapley_values(game: Game, features: int, references: Ints, rng: Generator) -> Floats:
    """By (feature, output). They add up exactly to the case's output less the references' mean.

    Each reference gets a random order and its reverse, which is exact for pairwise interactions.
    """
    ranks = rng.permuted(np.tile(np.arange(features), (len(references), 1)), axis=1)
    ranks, references = np.vstack([ranks, features - 1 - ranks]), np.tile(references, 2)
    kept = ranks[:, None, :] < np.arange(features + 1)[:, None]
    outputs = game(kept.reshape(-1, features), np.repeat(references, features + 1))
    gains = np.diff(outputs.reshape(len(ranks), features + 1, -1), axis=1)
    return np.asarray(np.take_along_axis(gains, ranks[..., None], 1).mean(0))
