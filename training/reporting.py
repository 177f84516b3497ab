"""How true incidence becomes a report: chance, weekdays, batches and holidays."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from epivane.core.arrays import Floats
from epivane.core.periods import Calendar, Period


def log_uniform(rng: Generator, low: float, high: float, size: tuple[int, ...] = ()) -> Floats:
    return np.asarray(np.exp(rng.uniform(np.log(low), np.log(high), size)))


def drift(rng: Generator, shape: tuple[int, ...], memory: float) -> Floats:
    """Noise of unit variance along the last axis that forgets over `memory` steps."""
    keep = np.exp(-1 / memory)
    start = keep * rng.standard_normal((*shape[:-1], 1))
    noise, _ = lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal(shape), zi=start)
    return np.asarray(noise)


def report(rng: Generator, expected: Floats, calendar: Calendar) -> Floats:
    """Counts (location, period) as a surveillance system might publish them."""
    places, periods = expected.shape
    noise = log_uniform(rng, 0.03, 0.25) * log_uniform(rng, 0.5, 2, (places, 1))
    wobble = 0.6 * rng.standard_t(5, expected.shape) + 0.7 * drift(rng, expected.shape, 3)
    expected = expected * np.exp(noise * np.clip(wobble, -5, 5))
    if calendar.period is Period.DAY:
        expected = expected * _weekdays(rng, places, periods)
    if calendar.period is not Period.MONTH and rng.random() < 0.4:
        days = ((calendar.year_phase(np.arange(periods)) + 0.5) % 1 - 0.5) * 366
        expected = expected * np.exp(-rng.uniform(0, 0.6) * np.exp(-(((days + 2) / 6) ** 2)))
    counts = rng.poisson(np.minimum(expected, 1e8)).astype(np.float32)
    return delay(rng, counts, calendar.period)


def delay(rng: Generator, counts: Floats, period: Period) -> Floats:
    """Hold back some periods' counts, and add them to the next report."""
    places, periods = counts.shape
    often = 0.35 if period is Period.DAY else 0.08
    chance = log_uniform(rng, 0.002, 0.08, (places, 1)) * (rng.random((places, 1)) < often)
    closed = rng.random(counts.shape) < chance
    if period is Period.DAY:
        weekday = (np.arange(periods) + rng.integers(0, 7, (places, 1))) % 7
        # Offices report less and less often as an epidemic wears on.
        for _ in range(2):
            shut = rng.choice([0, 1, 2, 6], (places, 1), p=[0.84, 0.05, 0.095, 0.015])
            since = rng.integers(-periods // 3, periods, (places, 1))
            closed |= (weekday < shut) & (np.arange(periods) >= since)
    totals = np.nancumsum(counts, axis=1, dtype=float)
    published = np.maximum.accumulate(np.where(closed, 0, totals), axis=1)
    return np.where(np.isnan(counts), np.nan, np.diff(published, prepend=0)).astype(np.float32)


def _weekdays(rng: Generator, places: int, periods: int) -> Floats:
    weekend = np.array([-1.6, -1.0, 0.5, 0.7, 0.6, 0.5, 0.3])
    shapes = [np.roll(weekend, shift) for shift in rng.integers(0, 2, places) + rng.integers(7)]
    effects = np.array(shapes)[..., None] + 0.4 * drift(rng, (places, 7, periods // 7 + 1), 30)
    strength = log_uniform(rng, 0.05, 0.35) * log_uniform(rng, 0.3, 2, (places, 1))
    return np.asarray(np.exp(strength * effects.swapaxes(1, 2).reshape(places, -1)[:, :periods]))
