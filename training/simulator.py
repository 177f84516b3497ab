"""Simulated epidemics: coupled SEIRS populations with seasons, variants and changing behaviour."""

import datetime as dt

import numpy as np
from numpy.random import Generator

from epivane.core.arrays import Floats
from epivane.core.periods import Calendar, Period
from training.corpus import Epidemic
from training.reporting import drift, log_uniform, report

_PLACES = 12


def simulate(rng: Generator, kind: str, count: int) -> list[Epidemic]:
    """`endemic` gives years of weeks; `pandemic` and `outbreak` begin with the first case."""
    if kind == "endemic":
        cases = _infections(rng, count, days=7 * 900, step=3.5, is_new=False)[..., 500:]
        periods = [Period.WEEK] * count
    else:
        cases = _infections(rng, count, days=770, step=1, is_new=True)
        periods = [Period.DAY if kind == "pandemic" else Period.WEEK] * count
    epidemics = []
    for expected, period in zip(cases, periods, strict=True):
        if period is Period.WEEK:
            expected = expected.reshape(_PLACES, -1, 2 if kind == "endemic" else 7).sum(-1)
        typical = log_uniform(rng, 2, 3000) * np.exp(rng.normal(0, 1, (_PLACES, 1)))
        expected = expected / expected.mean() * typical
        if kind == "outbreak":
            expected = expected[:, :60]
        start = dt.date(2000, 1, 1) + dt.timedelta(int(rng.integers(3650)))
        calendar = Calendar(period, start)
        epidemics.append(Epidemic(kind, "simulated", calendar, report(rng, expected, calendar)))
    return epidemics


def _infections(rng: Generator, count: int, days: int, step: float, is_new: bool) -> Floats:
    """New infections per person by (epidemic, place, step)."""
    steps, one, each = round(days / step), (count, 1), (count, _PLACES)
    generation = log_uniform(rng, 3.5, 14 if is_new else 24, one)
    reproduction = 1 + log_uniform(rng, 0.2, 2.0, one) * log_uniform(rng, 0.8, 1.25, each)
    waning = step / log_uniform(rng, 150, 2500, one)
    forcing = _forcing(rng, count, steps, step, is_new)
    escape = _variants(rng, count, steps, step / (200 if is_new else 900))
    mixing = log_uniform(rng, 0.0003, 0.1, one)
    imports = log_uniform(rng, 1e-8, 1e-6 if is_new else 3e-5, one) * step
    caution = log_uniform(rng, 30, 3000, one) * (rng.random(one) < (0.8 if is_new else 0.15))
    reaction = step / log_uniform(rng, 10, 60, one)
    onward = np.minimum(2 * step / generation, 1)
    susceptible = np.ones(each) if is_new else 1 / reproduction
    exposed = infectious = log_uniform(rng, 1e-8, 1e-5, each) if is_new else np.full(each, 1e-4)
    alarm = np.zeros(each)
    infections = np.empty((*each, steps))
    for now in range(steps):
        contacts = (1 - mixing) * infectious + mixing * infectious.mean(1, keepdims=True)
        force = reproduction * forcing[..., now] * onward * contacts / np.sqrt(1 + caution * alarm)
        new = susceptible * -np.expm1(-force - imports)
        susceptible = susceptible - new + (1 - susceptible) * (waning + escape[..., now])
        infections[..., now] = onward * exposed
        exposed, infectious = (
            exposed * (1 - onward) + new,
            infectious * (1 - onward) + onward * exposed,
        )
        alarm += reaction * (infectious - alarm)
    return infections


def _forcing(rng: Generator, count: int, steps: int, step: float, is_new: bool) -> Floats:
    """Transmission relative to its mean: the season, and shared and local drift."""
    one, each = (count, 1, 1), (count, _PLACES, 1)
    phase = rng.random(one) + rng.normal(0, 1, each) * log_uniform(rng, 0.005, 0.2, one)
    angle = 2 * np.pi * (np.arange(steps) * step / 365.25 + phase)
    season = np.cos(angle) + rng.uniform(0, 0.6, one) * np.cos(2 * angle + 6.3 * rng.random(one))
    forcing = log_uniform(rng, 0.04, 0.35, one) * season
    for memory, most in ((12, 0.15), (70, 0.25 if is_new else 0.12)):
        shared, local = (drift(rng, (count, n, steps), memory / step) for n in (1, _PLACES))
        forcing += rng.uniform(0, most, one) * shared + rng.uniform(0.02, most, one) * local
    return np.asarray(np.exp(forcing))


def _variants(rng: Generator, count: int, steps: int, chance: float) -> Floats:
    """The share of immunity lost in each step, as variants reach one place after another."""
    from scipy.ndimage import gaussian_filter1d

    arrivals = (rng.random((count, steps)) < chance) * rng.uniform(0.2, 1.5, (count, steps))
    spread = gaussian_filter1d(arrivals, 5)
    lags = (rng.random((count, _PLACES, 1)) * rng.uniform(3, 50, (count, 1, 1))).astype(int)
    return np.take_along_axis(spread[:, None], np.maximum(np.arange(steps) - lags, 0), -1)
