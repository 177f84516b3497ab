"""Tails of the negative binomial distribution, by its mean and variance, in NumPy alone.

The saddlepoint approximation (Barndorff-Nielsen's r*) stays close even for means well under 1.
For the most skewed, its quantiles are a little too high.
"""

import numpy as np

from epivane.core.arrays import Floats

_NEWTON_STEPS = 3


def surprise(value: Floats, mean: Floats, variance: Floats) -> Floats:
    """The normal score of a count's mid-p value. Near and below the mean, its standard score."""
    spread = np.sqrt(variance)
    lowest = mean + spread / 2
    score, _ = _saddlepoint(np.maximum(value, lowest), mean, variance)
    return np.where(value >= lowest, score, (value - mean) / spread)


def upper_limit(score: float, mean: Floats, variance: Floats) -> Floats:
    """The value whose `surprise` is this score. Rounded, it is the count's quantile."""
    spread = np.sqrt(variance)
    value = rough_upper_limit(score, mean, variance, spread)
    for _ in range(_NEWTON_STEPS):
        reached, slope = _saddlepoint(value, mean, variance)
        value = np.maximum(value + (score - reached) / slope, mean + spread / 2)
    return value


def rough_upper_limit(score: float, mean: Floats, variance: Floats, spread: Floats) -> Floats:
    return mean + spread * rough_limit(score, (2 * variance / mean - 1) / spread)


def rough_limit(score: float, skew: Floats) -> Floats:
    """In standard deviations, by Cornish and Fisher's first correction."""
    return score + (score**2 - 1) / 6 * skew


def lower_limit(score: float, mean: Floats, variance: Floats) -> Floats:
    """Wilson and Hilferty's, this many standard deviations down. It is only ever drawn."""
    ninth = variance / (9 * mean**2)
    return np.asarray(mean * np.maximum(1 - ninth - score * np.sqrt(ninth), 0) ** 3)


def _saddlepoint(value: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The score of a value above the mean, and roughly its slope."""
    size = mean / np.maximum(variance / mean - 1, 1e-6)
    rise, damped = np.log(value / mean), np.log1p((value - mean) / (mean + size))
    root = np.sqrt(2 * (value * rise - (value + size) * damped))
    wald = 2 * np.sinh((rise - damped) / 2) * np.sqrt(value * (1 + value / size))
    return root + np.log(wald / root) / root, (rise - damped) / root
