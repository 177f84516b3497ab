"""What is usual for a series: a log-linear regression that sets its past outbreaks aside.

A count varies about its mean by noise, which is new each period, and by drift, which lasts.
Arrays are by (period, series), so that a step in time is a contiguous slice.
"""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.core.periods import Period
from epivane.surveillance.methods.counts import rough_limit, rough_upper_limit

PERSISTENCE = {Period.DAY: 0.96 ** (1 / 7), Period.WEEK: 0.96, Period.MONTH: 0.8}
"""How much of a drift is left one period later."""

MOST_DRIFT = 0.33**2
"""A lasting rise beyond what this variance of the log allows is an epidemic, however frequent."""

_LEAST_DRIFT = 0.05**2
_ROUNDS = 4
# The normal scores from which one period, or a run of them, counts as a past outbreak.
_SPIKE, _RUN = 4.0, 3.2
_RUN_LENGTH = {Period.DAY: 21, Period.WEEK: 5, Period.MONTH: 3}
# Neighbouring days share the faults of reporting, so their likeness says little about drift.
_LAGS = {Period.DAY: (3, 7), Period.WEEK: (1, 2), Period.MONTH: (1, 2)}
_FLOOR = 1.0
_FIRST_REPORTS, _FAR_BELOW = 6, -0.5
_EARLY, _STEEP, _LEAST_PEAK = 2, 8, 30
# A run of high periods is judged as if noise were at most this many Poissons, and this share of the
# mean squared. Frequent epidemics would otherwise pass for noise.
_MOST_POISSONS, _MOST_NOISE = 10, 0.4
_SMALLEST_LOG = -7.0


@dataclass(frozen=True)
class Prior:
    """Normal beliefs about the coefficients, by (series, term).

    Terms that share a positive number in `groups` shrink together if the data shows none of them.
    `frequencies` are in radians a period. `unseen` is, by series, the variance of the log from
    season to season and year to year that its history is too short to show. One that `is_young`
    has so short a history that an outbreak may fill most of it.
    """

    mean: Floats
    variance: Floats
    groups: Floats
    frequencies: Floats
    unseen: Floats
    is_young: Bools


@dataclass(frozen=True)
class Baseline:
    """A fit. Noise has `dispersion` times a Poisson's variance where the log mean is `pivot`.

    That factor grows as the mean to the `power`, from 0 (quasi-Poisson) to 1 (a constant
    coefficient of variation). `drift` is the variance of the log of the lasting level.
    """

    coefficients: Floats
    precision: Floats
    dispersion: Floats
    power: Floats
    pivot: Floats
    drift: Floats
    unseen: Floats

    def mean(self, design: Floats) -> Floats:
        return np.exp(_log_mean(design, self.coefficients))

    def noise(self, mean: Floats) -> Floats:
        """The variance that does not last."""
        return mean * np.maximum(self.dispersion * (mean / np.exp(self.pivot)) ** self.power, 1)

    def doubt(self, design: Floats) -> Floats:
        """The variance of the fitted log mean."""
        covariance = np.linalg.inv(self.precision).reshape(len(self.precision), -1)
        return np.asarray(np.clip(_products(design) @ covariance.T, 0, 1))


def fit(values: Floats, design: Floats, recency: Floats, prior: Prior, period: Period) -> Baseline:
    """Fisher scoring, with the variance and the outbreaks estimated anew in each round."""
    seen = ~np.isnan(values)
    if prior.is_young.any():
        seen[:, prior.is_young] &= ~_opening_outbreak(values[:, prior.is_young], period)
    counts, design = np.where(seen, values, 0).astype(np.float32), design.astype(np.float32)
    weights = seen * recency.astype(np.float32)[:, None]
    coefficients, dispersion = _start(counts, seen.astype(np.float32), design, prior)
    log_mean = _log_mean(design, coefficients)
    mean, pivot = np.exp(log_mean), (log_mean * seen).sum(0) / seen.sum(0, np.float32)
    power, drift = np.zeros_like(pivot), np.full_like(pivot, MOST_DRIFT)
    has_gaps = not seen.all()
    belief, mimicry = prior.variance, np.ones_like(prior.variance)
    length, growth = _RUN_LENGTH[period], np.ones(1, np.float32)
    filled, run = counts, _around(counts, length)
    for _ in range(_ROUNDS):
        # Variances are held as multiples of the mean.
        noise = np.maximum(dispersion * growth, 1)
        variance = noise + drift * mean
        spread, skew = np.sqrt(variance * mean), 2 * variance - 1
        if has_gaps:
            filled = np.where(seen, counts, mean)
            run = _around(filled, length)
        scores, size, skew = (filled - mean) / spread, mean / spread, skew / spread
        outbreak = scores > rough_limit(_SPIKE, skew)
        outbreak |= _is_high(run, mean, noise, drift, length) & (scores > 0)
        # An outbreak keeps a little weight, so that a new level is in time accepted.
        trust = _FLOOR / np.maximum(scores * scores * outbreak, _FLOOR)
        information = trust * weights * size * size
        target = log_mean + scores / size
        weakened = belief / mimicry
        proposed, precision = _solve(design, information, target, prior.mean, weakened)
        # A wild value would make a full step overshoot by orders of magnitude.
        largest = np.abs(_log_mean(design, proposed) - log_mean).max(0)
        coefficients += (proposed - coefficients) / np.maximum(largest, 1)[:, None]
        belief = _relevance(coefficients, precision, prior, weakened, mimicry)
        log_mean = _log_mean(design, coefficients)
        mean = np.exp(log_mean)
        usual = (seen & ~outbreak).astype(np.float32)
        kept, usual_over_spread = np.maximum(usual.sum(0), 1), usual / spread
        scores, size = (counts - mean) * usual_over_spread, mean * usual_over_spread
        # The squares are too few by the tail that was cut off, and by the terms that were fitted.
        fitted = (1 - 1 / (weakened * np.einsum("sii->si", precision))).sum(1, np.float32)
        lost = (1.01 + 0.1 * _dot(skew, usual) / kept) * kept / np.maximum(kept - fitted, 1)
        total, sizes = _dot(scores, scores) * lost, _dot(size, size)
        drift = np.minimum(_drift(scores, size, total, kept, period), 0.92 * total / (sizes + 1e-9))
        mimicry = _mimicry(drift * sizes / np.maximum(total, 1e-9), prior, period)
        pivot = _dot(log_mean, usual) / kept
        centred = log_mean - pivot
        above = centred * usual
        slope = _dot(scores * scores, above) * kept / np.maximum(total, 1e-6)
        # The noisier a series, the more of its noise is in proportion to its level.
        likely = 1 - 0.75 * np.maximum(dispersion, 1) ** -0.3
        power = np.clip(power + (slope + 16 * (likely - power)) / (_dot(above, above) + 16), 0, 1)
        growth = np.exp(power * centred)
        per_unit = _dot(size * growth, usual_over_spread)
        dispersion = (total - drift * sizes) / np.maximum(per_unit, 1e-30)
    # A few periods can agree by luck.
    dispersion = np.maximum(dispersion, 1) * (1 + 8 / np.maximum(kept - fitted, 2))
    drift = drift + prior.is_young * prior.unseen / 2
    return Baseline(
        coefficients, precision, dispersion, power, pivot, drift + _LEAST_DRIFT, prior.unseen
    )


def _start(counts: Floats, seen: Floats, design: Floats, prior: Prior) -> tuple[Floats, Floats]:
    """Coefficients and dispersion from logs and their steps, which outbreaks hardly move."""
    logs = np.log(counts + 0.5)
    coefficients, _ = _solve(design, 4 * seen, logs, prior.mean, prior.variance)
    fitted = design @ coefficients.T.astype(np.float32)
    if prior.is_young.any():
        coefficients[:, 0] += prior.is_young * _before_any_rise(logs - fitted, seen)
    pairs = seen[1:] * seen[:-1]
    root = np.exp(fitted / 2)
    steps = np.abs(np.diff(logs - fitted, axis=0)) * root[1:]
    # Logs understate the bursts of a sparse series, and counts overstate one wild value.
    steps = np.minimum(np.abs(np.diff((counts + 0.5) / root - root, axis=0)), 6 * steps)
    step = _dot(steps, pairs) / np.maximum(pairs.sum(0), 1)
    coefficients[:, 0] += np.log(1 - 0.45 * np.exp(-_dot(logs, seen) / seen.sum(0)))
    return coefficients, np.maximum(step, 1) ** 2


def _opening_outbreak(values: Floats, period: Period) -> Bools:
    """The high reports of a file that begins with a steep rise, which no weights would outvote."""
    is_early = (~np.isnan(values)).cumsum(0) <= _EARLY * period.stride
    early = np.fmax.reduce(np.where(is_early, values, 0)) + 1
    peak = np.fmax.reduce(np.minimum(values[1:], values[:-1]), initial=0)
    return np.asarray((peak >= np.maximum(_STEEP * early, _LEAST_PEAK)) & (values > 2 * early))


def _before_any_rise(residuals: Floats, seen: Floats) -> Floats:
    """How far below the rest a series' first reports lie, if they lie far below."""
    reports = seen.sum(0)
    first = seen * (seen.cumsum(0) <= np.maximum(reports // 4, _FIRST_REPORTS))
    shortfall = _dot(residuals, first) / first.sum(0)
    return np.where((shortfall < _FAR_BELOW) & (reports > 2 * _FIRST_REPORTS), shortfall, 0)


def _log_mean(design: Floats, coefficients: Floats) -> Floats:
    return np.asarray(np.clip(design @ coefficients.T.astype(design.dtype), _SMALLEST_LOG, 40))


def _solve(
    design: Floats, weights: Floats, target: Floats, mean: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """Weighted least squares under a prior: coefficients by (series, term), and their precision."""
    rows, columns = np.triu_indices(design.shape[1])
    pairs = np.empty((design.shape[1],) * 2, dtype=int)
    pairs[rows, columns] = pairs[columns, rows] = np.arange(len(rows))
    precision = (weights.T @ (design[:, rows] * design[:, columns])).astype(float).take(pairs, 1)
    # Single precision leaves a sum of products only nearly positive definite.
    diagonal = np.einsum("sii->si", precision)
    diagonal += 1 / variance + 1e-5 * diagonal
    evidence = (weights * target).T @ design + mean / variance
    return np.linalg.solve(precision, evidence[..., None])[..., 0], precision


def _relevance(
    coefficients: Floats, precision: Floats, prior: Prior, belief: Floats, mimicry: Floats
) -> Floats:
    """The prior's variances, narrowed for each group of terms that is no larger than its error."""
    information = np.maximum(np.einsum("sii->si", precision) - 1 / belief, 1e-9)
    unshrunk = (coefficients - prior.mean) * (1 + 1 / (belief * information))
    information /= mimicry
    together = np.equal.outer(prior.groups, prior.groups)
    signal = (unshrunk**2 - 1.5 / information) @ (together / together.sum(0))
    narrowed = np.minimum(np.maximum(signal, 0.1 / information), prior.variance)
    return np.where(prior.groups > 0, narrowed, prior.variance)


def _mimicry(share: Floats, prior: Prior, period: Period) -> Floats:
    """How many times less the data says of each term, since drift can look like it."""
    left = PERSISTENCE[period]
    spectrum = (1 - left**2) / (1 - 2 * left * np.cos(prior.frequencies) + left**2)
    mimicry = 1 + np.outer(share, np.maximum(spectrum - 1, 0))
    # A series that drifts much also has waves of several years, which look like a trend.
    return np.asarray(mimicry * (1 + 5 * np.outer(share, prior.frequencies == 0)))


def _is_high(run: Floats, mean: Floats, noise: Floats, drift: Floats, length: int) -> Bools:
    """Whether the sum of the periods around each is too high."""
    expected = _around(mean, length)
    noise = mean * np.minimum(noise, _MOST_POISSONS + _MOST_NOISE * mean)
    variance = _around(noise, length) + np.minimum(drift, MOST_DRIFT) * expected * expected
    return run > rough_upper_limit(_RUN, expected, variance, np.sqrt(variance))


def _drift(scores: Floats, size: Floats, total: Floats, kept: Floats, period: Period) -> Floats:
    """From how alike nearby residuals are, less what chance would give."""
    lags, left = _LAGS[period], PERSISTENCE[period]
    alike = sum(_dot(scores[lag:], scores[:-lag]) for lag in lags) - total / np.sqrt(kept)
    if_all_drift = sum(_dot(size[lag:], size[:-lag]) * left**lag for lag in lags)
    return np.asarray(np.maximum(alike / np.maximum(if_all_drift, 1e-9), 0))


def _around(values: Floats, length: int) -> Floats:
    """Sums over so many periods, centred on each."""
    sums = values.copy()
    for lag in range(1, length // 2 + 1):
        sums[lag:] += values[:-lag]
        sums[:-lag] += values[lag:]
    return sums


def _products(design: Floats) -> Floats:
    return (design[:, :, None] * design[:, None]).reshape(len(design), -1)


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ts,ts->s", one, other))
